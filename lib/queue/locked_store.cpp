#include <atomic>

#include "core/mutex.hpp"
#include "queue/task_list.hpp"
#include "queue/task_store.hpp"

namespace rota::detail {
namespace {

/// One list behind one mutex. Nodes are filled and emptied outside it.
class LockedStore final : public TaskStore {
 public:
  void push(Task& task) override {
    std::list<Task> node;
    node.push_back(std::move(task));
    edit([&](TaskList& tasks) { tasks.append(node); });
  }

  bool pop(Task& task) noexcept override {
    std::list<Task> node;
    if (hasNext()) {
      edit([&](TaskList& tasks) { tasks.popInto(node); });
    }
    if (node.empty()) {
      return false;
    }
    task = std::move(node.front());
    return true;
  }

  bool hasNext() noexcept override { return size() != 0; }
  std::size_t size() noexcept override { return size_.load(); }

  void forEach(const Visitor& visit) override {
    const Lock lock(mutex_);
    tasks_.forEach(visit);
  }

  void extract(Filter matches, std::size_t limit, std::list<Task>& into) noexcept override {
    edit([&](TaskList& tasks) { tasks.extract(matches, limit, into); });
  }

  void evict(Filter matches, std::list<Task>& into) noexcept override {
    edit([&](TaskList& tasks) { tasks.evict(matches, into); });
  }

 private:
  template <class Change>
  void edit(const Change& change) noexcept {
    const Lock lock(mutex_);
    change(tasks_);
    size_.store(tasks_.size());
  }

  BriefMutex mutex_;
  TaskList tasks_ ROTA_GUARDED_BY(mutex_);
  std::atomic<std::size_t> size_{0};  // Written under mutex_. Lets idle workers look without it.
};

}  // namespace

std::unique_ptr<TaskStore> makeLockedStore() {
  return std::make_unique<LockedStore>();
}

}  // namespace rota::detail
