#pragma once

#include <rota/core/detail/cache.hpp>
#include <rota/core/task_info.hpp>

#include <boost/smart_ptr/shared_ptr.hpp>

#include <atomic>
#include <exception>
#include <string_view>

namespace rota {
class Task;
}

namespace rota::detail {

class ExecutorCore;
struct TaskExtras;

/// The part of a task that others can reach while it sits in a queue.
///
/// Tasks with a future have one, and so do tasks with options. Whoever *claims* it, exactly once,
/// must run or discard its callable. A claim by a canceller or a waiter leaves a dead entry in the
/// queue, which no longer counts and is dropped when it reaches the front.
///
///     loose --enterQueue--> queued --leaveQueue--> loose
///     loose or queued --claim--> claimed, for good
class TaskControl {
 public:
  TaskControl(const TaskControl&) = delete;
  TaskControl& operator=(const TaskControl&) = delete;

  /// Each fails if the task has been claimed. Only the holder of the `Task` may call them.
  [[nodiscard]] bool enterQueue(ExecutorCore& executor);
  [[nodiscard]] bool leaveQueue() noexcept;

  /// Asks for the memory that running it will write: a future's state lies on both sides of this.
  void prefetch() const noexcept {
    constexpr std::size_t before = 9 * cacheLine / 2;
    constexpr std::size_t usualBytes = 7 * cacheLine;
    prefetchForWriting(reinterpret_cast<const char*>(this) - before, usualBytes);
  }

  /// Tells the executor, if the task was in its queue.
  [[nodiscard]] bool claim() noexcept;
  /// Succeeds only while the task is in this executor's queue.
  [[nodiscard]] bool claimFrom(ExecutorCore& executor) noexcept;

  [[nodiscard]] bool isClaimed() const noexcept { return place_.load() == this; }
  /// The executor whose queue holds the task, or null. For comparison only.
  [[nodiscard]] const void* queuedIn() const noexcept {
    const void* place = place_.load();
    return place == this ? nullptr : place;
  }

  /// Runs a claimed task. One with a future stores its exception and returns it; others throw it.
  virtual std::exception_ptr run() = 0;
  /// The `Task` was destroyed before anyone claimed it.
  virtual void drop() noexcept = 0;
  [[nodiscard]] virtual bool hasFuture() const noexcept = 0;
  /// Whether this already keeps `executor` alive.
  [[nodiscard]] virtual bool owns(const ExecutorCore& executor) const noexcept = 0;

  /// Only before the task is shared.
  void setOptions(TaskOptions options);
  [[nodiscard]] std::string_view name() const noexcept;
  [[nodiscard]] int priority() const noexcept { return priority_; }

  /// What few tasks need, allocated on first use by the holder of the `Task`.
  TaskExtras& extras();
  [[nodiscard]] TaskExtras* extrasIfAny() const noexcept {
    return extras_.load(std::memory_order_acquire);
  }

 protected:
  TaskControl() noexcept = default;
  virtual ~TaskControl();

 private:
  // Null when loose, the executor when queued, `this` when claimed. Sequentially consistent, so a
  // waiter that registers and then looks either sees the task queued or is told.
  std::atomic<void*> place_{nullptr};
  // Released by extras(), acquired by a canceller on another thread.
  std::atomic<TaskExtras*> extras_{nullptr};
  int priority_ = 0;
};

/// The one `Task` that stands for `control` in a queue.
Task makeTicket(boost::shared_ptr<TaskControl> control) noexcept;

}  // namespace rota::detail
