#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>

#include <atomic>
#include <mutex>

#include "core/spin.hpp"
#include "core/task_access.hpp"
#include "queue/task_store.hpp"

namespace rota::detail {
namespace {

namespace intrusive = boost::intrusive;

/// Each task is in a tree, for the order of running, and in a list, for its age.
class PriorityStore final : public TaskStore {
 public:
  ~PriorityStore() override {
    byPriority_.clear();
    byAge_.clear_and_dispose(std::default_delete<Entry>());
  }

  void push(Task& task) override {
    auto* entry = new Entry(task);
    const std::lock_guard lock(mutex_);
    byPriority_.insert(*entry);  // After its equals.
    byAge_.push_back(*entry);
    size_.store(byAge_.size());
  }

  bool pop(Task& task) noexcept override {
    std::unique_ptr<Entry> entry;
    if (hasNext()) {
      const std::lock_guard lock(mutex_);
      if (!byPriority_.empty()) {
        entry.reset(&unlink(*byPriority_.begin()));
      }
    }
    if (entry) {
      task = std::move(entry->task.front());
    }
    return entry != nullptr;
  }

  bool hasNext() noexcept override { return size() != 0; }
  std::size_t size() noexcept override { return size_.load(); }

  void forEach(const Visitor& visit) override {
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : byPriority_) {
      visit(entry.task.front());
    }
  }

  void extract(Filter matches, std::size_t limit, std::list<Task>& into) noexcept override {
    const std::lock_guard lock(mutex_);
    for (auto next = byAge_.begin(); next != byAge_.end() && limit > 0;) {
      Entry& entry = *next++;
      if (matches(entry.task.front())) {
        into.splice(into.end(), entry.task);
        delete &unlink(entry);
        --limit;
      }
    }
  }

 private:
  struct Entry : intrusive::set_base_hook<>, intrusive::list_base_hook<> {
    explicit Entry(Task& source) : priority(priorityOf(source)) {
      task.push_back(std::move(source));
    }
    bool operator<(const Entry& other) const noexcept { return priority > other.priority; }

    int priority;
    std::list<Task> task;  // A list of one, so that extract() can relink it.
  };

  Entry& unlink(Entry& entry) noexcept {
    byPriority_.erase(byPriority_.iterator_to(entry));
    byAge_.erase(byAge_.iterator_to(entry));
    size_.store(byAge_.size());
    return entry;
  }

  BriefMutex mutex_;  // Guards both containers, and writes of size_.
  intrusive::multiset<Entry> byPriority_;
  intrusive::list<Entry> byAge_;
  std::atomic<std::size_t> size_{0};  // Lets idle workers look without the mutex.
};

}  // namespace

std::unique_ptr<TaskStore> makePriorityStore() {
  return std::make_unique<PriorityStore>();
}

}  // namespace rota::detail
