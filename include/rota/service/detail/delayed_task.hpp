#pragma once

#include <rota/future/detail/task_state.hpp>
#include <rota/timer/detail/timer.hpp>

#include <optional>
#include <utility>

namespace rota::detail {

/// The timer half of a task that a scheduler is to queue later.
class DelayedTask : public Timer {
 public:
  [[nodiscard]] virtual Node& node() noexcept = 0;
  [[nodiscard]] virtual bool isRunOfJob() const noexcept { return false; }

 protected:
  using Timer::Timer;
  ~DelayedTask() = default;

  /// Takes it out of the scheduler's timers, if it is there.
  void disarm() noexcept;

 private:
  void fire() noexcept final;
};

template <class F>
class DelayedState : public TaskState<F>, public DelayedTask {
 public:
  template <class Callable>
  DelayedState(std::shared_ptr<ExecutorCore> scheduler, Deadline deadline, Callable&& callable)
      : TaskState<F>(std::move(scheduler), std::forward<Callable>(callable)),
        DelayedTask(deadline) {}

  [[nodiscard]] Node& node() noexcept final { return *this; }

 private:
  void discardCallable() noexcept final {
    disarm();
    TaskState<F>::discardCallable();
  }
};

/// When a delayed task, or a job's latest run, is due. Nothing for any other node.
std::optional<Deadline> deadlineOf(Node& node) noexcept;

/// The time left until then.
std::chrono::nanoseconds delayOf(Node* node);

}  // namespace rota::detail
