#pragma once

#include <rota/core/detail/task_control.hpp>

#include <atomic>
#include <mutex>
#include <optional>
#include <stop_token>

#include "core/environment.hpp"
#include "core/thread_context.hpp"

namespace rota::detail {

/// One task on a thread's stack, and the way that a cancellation reaches that task alone.
///
/// A thread has one interrupt flag but may hold several tasks, as when a waiter runs the task that
/// it waits for. The flag belongs to the innermost interruptible frame; an interrupt for an outer
/// one is held until that resumes. A bare task at the bottom of a worker needs no frame, since only
/// `shutdownNow` can reach it.
///
/// A canceller finds the frame through the task's future, whose lock keeps it alive meanwhile. The
/// task takes that lock before the frame ends, so an interrupt always lands before the flag is
/// cleared, and never on the next task.
class TaskFrame {
 public:
  /// Turns interruption off, except inside `call`.
  TaskFrame(const TaskControl* task, const Environment& environment, bool interruptible) noexcept;
  TaskFrame(const TaskFrame&) = delete;
  TaskFrame& operator=(const TaskFrame&) = delete;
  ~TaskFrame();

  static TaskFrame* current() noexcept { return innermost; }
  /// Whether the calling thread is somewhere inside `task`.
  static bool isInside(const TaskControl& task) noexcept;

  template <class Callable>
  void call(const Callable& callable) {
    if (thread_ != nullptr) {
      thread_->callInterruptibly(callable);
    } else {
      callable();
    }
  }

  [[nodiscard]] const Environment& environment() const noexcept { return environment_; }
  [[nodiscard]] bool stopRequested() const noexcept { return stopped_.load(); }
  [[nodiscard]] std::stop_token stopToken();

  /// Waits out any stop callback that `shutdownNow` is running, so that the destructor need not.
  void unhookStopToken() noexcept { onShutdownNow_.reset(); }

  /// From any thread. Returns the source to fire, which runs callbacks, once no lock is held.
  [[nodiscard]] std::stop_source requestStop() noexcept;
  /// From any thread.
  void interrupt() noexcept;

 private:
  struct Forward {
    std::stop_source source;
    void operator()() noexcept { source.request_stop(); }
  };

  void takeOverFlag() noexcept;
  void handBackFlag() noexcept;

  static constinit inline thread_local TaskFrame* innermost = nullptr;

  const NoInterruption quiet_;
  const TaskControl* const task_;
  const Environment& environment_;
  TaskFrame* const outer_;
  ThreadContext* thread_ = nullptr;  // Null unless this frame can be interrupted.
  TaskFrame* outerTarget_ = nullptr;

  // Guarded by the thread's mutex.
  bool interruptHeld_ = false;
  bool interruptSent_ = false;

  // A stop_source allocates, so it is made only when asked for. The mutex orders that against
  // requestStop(); stopped_ is written under it, and atomic for the task's own polling.
  std::mutex stopMutex_;
  std::atomic<bool> stopped_{false};
  std::stop_source source_{std::nostopstate};
  std::optional<std::stop_callback<Forward>> onShutdownNow_;
};

}  // namespace rota::detail
