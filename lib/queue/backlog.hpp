#pragma once

#include <rota/queue/work_queue.hpp>

#include <atomic>
#include <cstddef>
#include <memory>

#include "core/assert.hpp"
#include "core/task_access.hpp"
#include "platform/processor.hpp"
#include "queue/task_store.hpp"

namespace rota::detail {

/// A pool's queue: a store of any kind, with exact capacity, where a withdrawn task stops counting
/// at once. What it hands out may be such a dead entry, which the caller's claim will fail on.
class Backlog {
 public:
  /// `identity` is what its tasks know it by.
  Backlog(const WorkQueue& description, TaskQueue& identity);

  /// Moves from `task`, unless it returns false for lack of room or throws.
  [[nodiscard]] bool offer(Task& task, bool pastCapacity = false) {
    if (isBounded() && !reserve(task, pastCapacity)) {
      return false;
    }
    if (!isBounded() && controlOf(task) == nullptr) {
      store_->push(task);
    } else {
      pushAccounted(task);
    }
    return true;
  }

  [[nodiscard]] bool take(Task& task) noexcept {
    if (!store_->pop(task)) {
      return false;
    }
    settle(task, TaskControl::Exit::toWorker);
    return true;
  }

  /// A task in the store has been claimed.
  void withdraw(const TaskControl& task) noexcept;

  [[nodiscard]] bool hasNext() const noexcept { return store_->hasNext(); }
  /// Whether it holds nothing at all, dead entries included.
  [[nodiscard]] bool isDrained() const noexcept { return store_->size() == 0; }
  [[nodiscard]] std::size_t size() const noexcept;
  /// May count dead entries, but misses no live one, as `size` can during a purge.
  [[nodiscard]] std::size_t sizeAtMost() const noexcept {
    return isBounded() ? liveIfBounded() : store_->size();
  }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] bool isBounded() const noexcept { return capacity_ != WorkQueue::unbounded; }
  /// Whether tasks leave in the order that they came.
  [[nodiscard]] bool keepsOrder() const noexcept { return keepsOrder_; }

  /// Visits the live tasks in running order, under a lock.
  void forEach(const TaskStore::Visitor& visit) const;

  /// Whether dead entries are many, and most of the store. Each keeps a future's state alive, and
  /// while the workers are deep in a recursion or stuck, none reaches the front.
  [[nodiscard]] bool isCluttered() const noexcept {
    constexpr std::ptrdiff_t many = 64;
    const std::ptrdiff_t dead = dead_.load(std::memory_order_relaxed);
    return dead > many && static_cast<std::size_t>(dead) > store_->size() / 2;
  }

  /// Frees the dead entries.
  void purge();

  /// Takes out the oldest live task that is not pinned; an empty task if there is none.
  Task evictOldest();

  /// Gives back the memory that a burst has left.
  void trim() noexcept;

 private:
  [[nodiscard]] std::size_t liveIfBounded() const noexcept {
    return occupied_.load() + resumptions_.load();
  }
  bool reserve(const Task& task, bool pastCapacity) noexcept;
  void pushAccounted(Task& task);

  /// Accounts for a task that has left the store.
  void settle(const Task& task, TaskControl::Exit exit) noexcept {
    TaskControl* control = controlOf(task);
    if (control != nullptr && !control->leaveQueue(exit)) {
      dead_.fetch_sub(1);
    } else {
      vacate(control);
    }
  }

  void vacate(const TaskControl* task) noexcept {
    if (isBounded()) {
      const std::size_t before =
          (task != nullptr && task->isResumption() ? resumptions_ : occupied_).fetch_sub(1);
      ROTA_ASSERT(before > 0);
    }
  }

  TaskQueue& identity_;
  const std::size_t capacity_;
  const bool keepsOrder_;
  const std::unique_ptr<TaskStore> store_;

  // The live tasks of a bounded queue; an unbounded one spares its two ends this shared line.
  // Sequentially consistent: either a blocked producer sees the room, or is seen waiting for it.
  alignas(cacheLine) std::atomic<std::size_t> occupied_{0};
  std::atomic<std::size_t> resumptions_{0};  // The same, for those that take no room.
  // Dead entries, only for size(). Negative while an entry is popped before its claimer counts it.
  std::atomic<std::ptrdiff_t> dead_{0};
};

}  // namespace rota::detail
