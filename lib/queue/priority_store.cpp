#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>

#include <atomic>

#include "core/mutex.hpp"
#include "core/task_access.hpp"
#include "queue/task_store.hpp"

namespace rota::detail {
namespace {

namespace intrusive = boost::intrusive;

/// Each task is in a tree, for the order of running, and in a list, for its age.
class PriorityStore final : public TaskStore {
 public:
  ~PriorityStore() override { byPriority_.clear_and_dispose(std::default_delete<Entry>()); }

  void push(Task& task) override {
    auto* entry = new Entry(task);
    const Lock lock(mutex_);
    byPriority_.insert(*entry);  // After its equals.
    byAge_.push_back(*entry);
    size_.store(byPriority_.size());
  }

  bool pop(Task& task) noexcept override {
    std::unique_ptr<Entry> entry;
    if (hasNext()) {
      const Lock lock(mutex_);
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
    const Lock lock(mutex_);
    for (const Entry& entry : byPriority_) {
      visit(entry.task.front());
    }
  }

  void extract(Filter matches, std::size_t limit, std::list<Task>& into) noexcept override {
    const Lock lock(mutex_);
    for (ByAge* entries : {&spared_, &byAge_}) {
      for (auto next = entries->begin(); next != entries->end() && limit > 0;) {
        if (Entry& entry = *next++; matches(entry.task.front())) {
          takeOut(entry, into);
          --limit;
        }
      }
    }
  }

  void evict(Filter matches, std::list<Task>& into) noexcept override {
    const Lock lock(mutex_);
    while (!byAge_.empty() && !matches(byAge_.front().task.front())) {
      spared_.splice(spared_.end(), byAge_, byAge_.begin());
    }
    if (!byAge_.empty()) {
      takeOut(byAge_.front(), into);
    }
  }

 private:
  using AgeHook = intrusive::list_base_hook<intrusive::link_mode<intrusive::auto_unlink>>;

  struct Entry : intrusive::set_base_hook<>, AgeHook {
    explicit Entry(Task& source) : priority(priorityOf(source)) {
      task.push_back(std::move(source));
    }
    bool operator<(const Entry& other) const noexcept { return priority > other.priority; }

    int priority;
    std::list<Task> task;  // A list of one, so that extract() can relink it.
  };

  using ByAge = intrusive::list<Entry, intrusive::constant_time_size<false>>;

  Entry& unlink(Entry& entry) noexcept ROTA_REQUIRES(mutex_) {
    byPriority_.erase(byPriority_.iterator_to(entry));
    entry.AgeHook::unlink();
    size_.store(byPriority_.size());
    return entry;
  }

  void takeOut(Entry& entry, std::list<Task>& into) noexcept ROTA_REQUIRES(mutex_) {
    into.splice(into.end(), entry.task);
    delete &unlink(entry);
  }

  BriefMutex mutex_;
  intrusive::multiset<Entry> byPriority_ ROTA_GUARDED_BY(mutex_);
  ByAge spared_ ROTA_GUARDED_BY(mutex_);  // The oldest, which evict() has passed over,
  ByAge byAge_ ROTA_GUARDED_BY(mutex_);   // and the rest.
  std::atomic<std::size_t> size_{0};  // Written under mutex_. Lets idle workers look without it.
};

}  // namespace

std::unique_ptr<TaskStore> makePriorityStore() {
  return std::make_unique<PriorityStore>();
}

}  // namespace rota::detail
