#include <boost/lockfree/queue.hpp>

#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>

#include "core/chaos.hpp"
#include "core/gate.hpp"
#include "queue/task_list.hpp"
#include "queue/task_store.hpp"

namespace rota::detail {
namespace {

/// Pointers to tasks, in a `boost::lockfree::queue`.
///
/// That queue can be neither read nor edited in place. To do either, the consumers are diverted and
/// its front is moved to a list, which they empty under a mutex before they go back.
class LockFreeStore final : public TaskStore {
 public:
  ~LockFreeStore() override { queue_.consume_all(std::default_delete<Parcel>()); }

  void push(Task& task) override {
    auto parcel = std::make_unique<Parcel>();
    parcel->push_back(std::move(task));
    try {
      if (!queue_.push(parcel.get())) {
        throw std::bad_alloc();
      }
    } catch (...) {
      task = std::move(parcel->front());
      throw;
    }
    static_cast<void>(parcel.release());
    chaos();
    size_.fetch_add(1);
  }

  bool pop(Task& task) noexcept override {
    std::list<Task> next;
    if (!popUndiverted(next)) {
      const std::lock_guard lock(mutex_);
      if (front_.empty()) {
        diverted_.store(false);
        pullInto(next);
      } else {
        next.splice(next.end(), front_, front_.begin());
      }
    }
    if (next.empty()) {
      return false;
    }
    size_.fetch_sub(1);
    task = std::move(next.front());
    return true;
  }

  // The queue's own empty() can be true while it holds tasks.
  bool hasNext() noexcept override { return size_.load() > 0; }

  std::size_t size() noexcept override {
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(size_.load(), 0));
  }

  void forEach(const Visitor& visit) override {
    const std::lock_guard lock(mutex_);
    divert();
    for (std::size_t left = size(); left > 0 && pullInto(front_);) {
      --left;
    }
    std::ranges::for_each(front_, visit);
  }

  void extract(Filter matches, std::size_t limit, std::list<Task>& into) noexcept override {
    const std::lock_guard lock(mutex_);
    divert();
    std::size_t count = spliceMatching(front_, matches, limit, into);
    std::list<Task> next;
    for (std::size_t left = size(); left > 0 && count < limit && pullInto(next); --left) {
      count += spliceMatching(next, matches, 1, into);
      front_.splice(front_.end(), next);
    }
    size_.fetch_sub(static_cast<std::ptrdiff_t>(count));
  }

 private:
  using Parcel = std::list<Task>;  // A list of one, so that it can be relinked under the mutex.

  bool pullInto(std::list<Task>& tasks) noexcept {
    Parcel* raw = nullptr;
    if (!queue_.pop(raw)) {
      return false;
    }
    const std::unique_ptr<Parcel> parcel(raw);
    tasks.splice(tasks.end(), *parcel);
    return true;
  }

  /// Returns false if the caller must go by the mutex.
  bool popUndiverted(std::list<Task>& next) noexcept {
    if (diverted_.load(std::memory_order_relaxed)) {
      return false;
    }
    const Gate::Pass pass(consumers_);
    if (diverted_.load()) {
      return false;
    }
    chaos();
    pullInto(next);
    return true;
  }

  void divert() noexcept {
    if (!diverted_.exchange(true)) {
      consumers_.drain();
    }
  }

  static constexpr std::size_t initialNodes = 64;
  boost::lockfree::queue<Parcel*> queue_{initialNodes};
  // Counted after the push, so a quick consumer can take it below zero for a moment.
  alignas(cacheLine) std::atomic<std::ptrdiff_t> size_{0};

  Gate consumers_;
  std::atomic<bool> diverted_{false};  // The flag of consumers_. Written under mutex_.
  std::mutex mutex_;                   // Guards front_.
  std::list<Task> front_;
};

}  // namespace

std::unique_ptr<TaskStore> makeLockFreeStore() {
  return std::make_unique<LockFreeStore>();
}

}  // namespace rota::detail
