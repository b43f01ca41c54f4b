#pragma once

#include <rota/future/detail/task_state.hpp>
#include <rota/timer/detail/timer.hpp>

#include <optional>
#include <utility>

namespace rota::detail {

/// A timer of a scheduler's. The scheduler knows no more of it than this.
class ScheduledTimer : public Timer {
 public:
  /// Whether it follows the jobs' policy at shutdown, and not the delayed tasks'.
  [[nodiscard]] virtual bool repeats() const noexcept { return false; }
  /// It will never fire.
  virtual void cancelUnfired() noexcept = 0;
  /// The same, but `shutdownNow` returns this task in its place.
  [[nodiscard]] virtual Task asTask() noexcept = 0;

 protected:
  using Timer::Timer;
  ~ScheduledTimer() = default;
};

/// The timer half of a task that a scheduler is to queue later.
class DelayedTask : public ScheduledTimer {
 public:
  [[nodiscard]] virtual Node& node() noexcept = 0;

 protected:
  using ScheduledTimer::ScheduledTimer;
  ~DelayedTask() = default;

  /// Takes it out of the scheduler's timers, if it is there, and returns their reference.
  NodePtr disarm(Node& self) noexcept;

 private:
  void fire() noexcept final;
  void cancelUnfired() noexcept final { node().cancelUnstarted(); }
  Task asTask() noexcept final { return makeTicket(node().self()); }
};

template <class F>
class DelayedState : public TaskState<F>, public DelayedTask {
 public:
  template <class Callable>
  DelayedState(std::shared_ptr<ExecutorCore> scheduler, Deadline deadline, Callable&& callable)
      : TaskState<F>(std::move(scheduler), std::forward<Callable>(callable)),
        DelayedTask(deadline) {}

  [[nodiscard]] Node& node() noexcept final { return *this; }
  [[nodiscard]] std::optional<Deadline> dueAt() const noexcept final { return deadline(); }
  [[nodiscard]] NodePtr selfToCancel() noexcept final {
    NodePtr taken = disarm(*this);
    return taken ? std::move(taken) : this->self();
  }

 private:
  void discardCallable() noexcept final {
    disarm(*this);
    TaskState<F>::discardCallable();
  }
};

/// The time left until a delayed task, or a job's latest run, is due.
std::chrono::nanoseconds delayOf(const Node* node);

}  // namespace rota::detail
