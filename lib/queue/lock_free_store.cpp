#include <boost/lockfree/queue.hpp>

#include <algorithm>
#include <atomic>
#include <memory>

#include "core/chaos.hpp"
#include "core/gate.hpp"
#include "core/mutex.hpp"
#include "queue/task_list.hpp"
#include "queue/task_store.hpp"

namespace rota::detail {
namespace {

/// Pointers to tasks, in a `boost::lockfree::queue`.
///
/// That queue can be neither read nor edited in place. To do either, the consumers are diverted and
/// its front is moved to a list, which they empty under a mutex before they go back. Nor does it
/// ever free a node, so after a burst it is replaced.
class LockFreeStore final : public TaskStore {
 public:
  ~LockFreeStore() override {
    const std::unique_ptr<Queue> last(queue_.load());
    last->consume_all(std::default_delete<Parcel>());
  }

  void push(Task& task) override {
    auto parcel = std::make_unique<Parcel>();
    parcel->push_back(std::move(task));
    try {
      const Gate::Pass pass(producers_);
      if (!queue_.load()->push(parcel.get())) {
        throw std::bad_alloc();
      }
    } catch (...) {
      task = std::move(parcel->front());
      throw;
    }
    static_cast<void>(parcel.release());
    chaos();
    if (size_.fetch_add(1) == burst) {
      swollen_.store(true, std::memory_order_relaxed);
    }
  }

  bool pop(Task& task) noexcept override {
    std::list<Task> next;
    if (!popUndiverted(next)) {
      const Lock lock(mutex_);
      if (front_.hasNext()) {
        front_.popInto(next);
      } else {
        diverted_.store(false);
        pull(*queue_.load(), next);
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
    const Lock lock(mutex_);
    divert();
    pullToFront(*queue_.load(), size());
    front_.forEach(visit);
  }

  void extract(Filter matches, std::size_t limit, std::list<Task>& into) noexcept override {
    const Lock lock(mutex_);
    divert();
    pullToFront(*queue_.load(), size());
    size_.fetch_sub(static_cast<std::ptrdiff_t>(front_.extract(matches, limit, into)));
  }

  void evict(Filter matches, std::list<Task>& into) noexcept override {
    const Lock lock(mutex_);
    divert();
    while (front_.evict(matches, into) == 0) {
      if (!pullToFront(*queue_.load(), 1)) {
        return;
      }
    }
    size_.fetch_sub(1);
  }

  void trim() override {
    if (!swollen_.load(std::memory_order_relaxed) || size_.load() >= burst) {
      return;
    }
    auto other = std::make_unique<Queue>(initialNodes);
    const Lock lock(mutex_);
    swollen_.store(false, std::memory_order_relaxed);
    divert();
    other.reset(queue_.exchange(other.release()));
    producers_.drain();
    while (pullToFront(*other, 1)) {
    }
  }

 private:
  using Parcel = std::list<Task>;  // A list of one, so that it can be relinked under the mutex.
  using Queue = boost::lockfree::queue<Parcel*>;

  static bool pull(Queue& queue, std::list<Task>& into) noexcept {
    Parcel* raw = nullptr;
    if (!queue.pop(raw)) {
      return false;
    }
    const std::unique_ptr<Parcel> parcel(raw);
    into.splice(into.end(), *parcel);
    return true;
  }

  /// Returns whether there were as many.
  bool pullToFront(Queue& queue, std::size_t count) noexcept ROTA_REQUIRES(mutex_) {
    std::list<Task> pulled;
    while (count > 0 && pull(queue, pulled)) {
      --count;
    }
    front_.append(pulled);
    return count == 0;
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
    pull(*queue_.load(), next);
    return true;
  }

  void divert() noexcept ROTA_REQUIRES(mutex_) {
    if (!diverted_.exchange(true)) {
      consumers_.drain();
    }
  }

  static constexpr std::size_t initialNodes = 64;
  static constexpr std::ptrdiff_t burst = 1024;

  Gate producers_;
  Gate consumers_;
  std::atomic<Queue*> queue_{new Queue(initialNodes)};  // The flag of producers_.
  std::atomic<bool> diverted_{false};                   // The flag of consumers_.
  std::atomic<bool> swollen_{false};                    // A hint for trim(); it orders nothing.
  // Counted after the push, so a quick consumer can take it below zero for a moment.
  alignas(cacheLine) std::atomic<std::ptrdiff_t> size_{0};

  Mutex mutex_;  // Also guards writes of the two flags.
  TaskList front_ ROTA_GUARDED_BY(mutex_);
};

}  // namespace

std::unique_ptr<TaskStore> makeLockFreeStore() {
  return std::make_unique<LockFreeStore>();
}

}  // namespace rota::detail
