#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/spin.hpp"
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
    const std::lock_guard lock(mutex_);
    tasks_.splice(tasks_.end(), node);
    size_.store(tasks_.size());
  }

  bool pop(Task& task) noexcept override {
    std::list<Task> node;
    if (hasNext()) {
      extract([](const Task&) { return true; }, 1, node);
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
    const std::lock_guard lock(mutex_);
    std::ranges::for_each(tasks_, visit);
  }

  void extract(Filter matches, std::size_t limit, std::list<Task>& into) noexcept override {
    const std::lock_guard lock(mutex_);
    spliceMatching(tasks_, matches, limit, into);
    size_.store(tasks_.size());
  }

 private:
  BriefMutex mutex_;  // Guards tasks_, and writes of size_.
  std::list<Task> tasks_;
  std::atomic<std::size_t> size_{0};  // Lets idle workers look without the mutex.
};

}  // namespace

std::unique_ptr<TaskStore> makeLockedStore() {
  return std::make_unique<LockedStore>();
}

}  // namespace rota::detail
