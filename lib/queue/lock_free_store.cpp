#include <boost/lockfree/queue.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>

#include "core/chaos.hpp"
#include "core/gate.hpp"
#include "core/mutex.hpp"
#include "core/task_access.hpp"
#include "queue/courtesy.hpp"
#include "queue/node_arena.hpp"
#include "queue/task_list.hpp"
#include "queue/task_store.hpp"

namespace rota::detail {
namespace {

constinit thread_local Courtesy courtesy;

/// Tasks in the nodes of a `boost::lockfree::queue`, one cache line each.
///
/// That queue can be neither read nor edited in place. To do either, the consumers are diverted and
/// its front is moved to a list, which they empty under a mutex before they go back. Nor does it
/// ever free a node, so after a burst it is replaced.
class LockFreeStore final : public TaskStore {
 public:
  ~LockFreeStore() override {
    for (Task task; take(task);) {
      task = nullptr;
    }
    delete queue_.load();
  }

  // A producer gives way only to its own kind, as workers that wait for it would then stand idle.
  void push(Task& task) override {
    const auto pushes = [this] { return pushed_.load(); };
    courtesy.call({&pushed_, pushes}, [&] {
      const bool isBare = controlOf(task) == nullptr;
      put(task);
      return isBare;
    });
  }

  bool pop(Task& task) noexcept override {
    const auto calls = [this] { return pushed_.load() + popped_.load(); };
    courtesy.call({&popped_, calls}, [&] { return take(task) && controlOf(task) == nullptr; });
    return static_cast<bool>(task);
  }

  // The queue's own empty() can be true while it holds tasks.
  bool hasNext() noexcept override { return size() > 0; }

  std::size_t size() noexcept override {
    const std::uint64_t popped = popped_.load();  // First, so that no task is missed.
    return static_cast<std::size_t>(std::max(pushed_.load(), popped) - popped);
  }

  void forEach(const Visitor& visit) override {
    const Lock lock(mutex_);
    pullToFront(size());
    front_.forEach(visit);
  }

  void extract(Filter matches, std::size_t limit, std::list<Task>& into) override {
    const Lock lock(mutex_);
    pullToFront(size());
    popped_.fetch_add(front_.extract(matches, limit, into));
  }

  void evict(Filter matches, std::list<Task>& into) override {
    const Lock lock(mutex_);
    while (front_.evict(matches, into) == 0) {
      if (!pullToFront(1)) {
        return;
      }
    }
    popped_.fetch_add(1);
  }

  void trim() override {
    if (!swollen_.load(std::memory_order_relaxed) || size() >= burst) {
      return;
    }
    auto other = std::make_unique<Queue>(initialNodes);
    const Lock lock(mutex_);
    if (!retired_) {
      swollen_.store(false, std::memory_order_relaxed);
      divert();
      retired_.reset(queue_.exchange(other.release()));
      producers_.drain();
      if (retired_->empty()) {
        other = std::move(retired_);
      }
    }
  }

 private:
  using Queue =
      boost::lockfree::queue<TaskAccess::Bytes,
                             boost::lockfree::allocator<ArenaAllocator<TaskAccess::Bytes>>>;

  void put(Task& task) {
    if (!TaskAccess::movesAsBytes(task)) [[unlikely]] {
      TaskAccess::box(task);
    }
    const TaskAccess::Bytes bytes = TaskAccess::disown(task);
    try {
      const Gate::Pass pass(producers_);
      if (!queue_.load()->push(bytes)) {
        throw std::bad_alloc();
      }
    } catch (...) {
      TaskAccess::own(task, bytes);
      throw;
    }
    chaos();
    if (pushed_.fetch_add(1) % burst == 0 && size() >= burst) [[unlikely]] {
      swollen_.store(true, std::memory_order_relaxed);
    }
  }

  bool take(Task& task) noexcept {
    if (!popUndiverted(task)) {
      const Lock lock(mutex_);
      if (std::list<Task> next; front_.hasNext()) {
        front_.popInto(next);
        task = std::move(next.front());
      } else {
        pullInOrder(task);
        diverted_.store(retired_ != nullptr);
      }
    }
    if (task) {
      popped_.fetch_add(1);
    }
    return static_cast<bool>(task);
  }

  static bool pull(Queue& queue, Task& task) noexcept {
    TaskAccess::Bytes bytes;  // NOLINT(*-member-init)
    if (!queue.pop(bytes)) {
      return false;
    }
    TaskAccess::own(task, bytes);
    return true;
  }

  bool pullInOrder(Task& task) noexcept ROTA_REQUIRES(mutex_) {
    if (retired_ && pull(*retired_, task)) {
      return true;
    }
    retired_.reset();
    return pull(*queue_.load(), task);
  }

  /// Returns whether there were as many.
  bool pullToFront(std::size_t count) ROTA_REQUIRES(mutex_) {
    divert();
    for (; count > 0; --count) {
      std::list<Task> node(1);
      if (!pullInOrder(node.front())) {
        return false;
      }
      front_.append(node);
    }
    return true;
  }

  /// Returns false if the caller must go by the mutex.
  bool popUndiverted(Task& task) noexcept {
    if (diverted_.load(std::memory_order_relaxed)) {
      return false;
    }
    const Gate::Pass pass(consumers_);
    if (diverted_.load()) {
      return false;
    }
    chaos();
    pull(*queue_.load(), task);
    return true;
  }

  void divert() noexcept ROTA_REQUIRES(mutex_) {
    if (!diverted_.exchange(true)) {
      consumers_.drain();
    }
  }

  static constexpr std::size_t initialNodes = 64;
  static constexpr std::size_t burst = 1024;

  Gate producers_;
  Gate consumers_;
  std::atomic<Queue*> queue_{new Queue(initialNodes)};  // The flag of producers_.
  std::atomic<bool> diverted_{false};                   // The flag of consumers_.
  std::atomic<bool> swollen_{false};                    // A hint for trim(); it orders nothing.

  // Each is counted after the deed, so a quick consumer can be ahead for a moment.
  alignas(cacheLine) std::atomic<std::uint64_t> pushed_{0};
  alignas(cacheLine) std::atomic<std::uint64_t> popped_{0};

  alignas(cacheLine) Mutex mutex_;  // Also guards writes of the two flags.
  // While either of these has a task, the consumers stay diverted. The list's are the older.
  TaskList front_ ROTA_GUARDED_BY(mutex_);
  std::unique_ptr<Queue> retired_ ROTA_GUARDED_BY(mutex_);
};

}  // namespace

std::unique_ptr<TaskStore> makeLockFreeStore() {
  return std::make_unique<LockFreeStore>();
}

}  // namespace rota::detail
