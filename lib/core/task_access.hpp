#pragma once

#include <rota/core/detail/task_control.hpp>
#include <rota/core/duration.hpp>
#include <rota/core/task.hpp>

#include <memory>
#include <string>

namespace rota::detail {

struct TaskExtras {
  std::string name;
  Task decorated;                           ///< What `decorate` made of a future's callable.
  bool called = false;                      ///< Whether that has called the callable,
  std::exception_ptr thrown;                ///< and what it threw, should the wrapper swallow it.
  std::shared_ptr<ExecutorCore> host;       ///< Keeps alive the executor that a claim must tell.
  std::weak_ptr<ExecutorCore> decoratedBy;  ///< The pool that decorated it and then refused it.
  TimePoint queuedAt;                       ///< Set under `timeTasks`.
  bool pinned = false;                      ///< `discardOldest` must leave it.
};

/// The library's view inside a `Task`.
struct TaskAccess {
  using Ticket = boost::shared_ptr<TaskControl>;
  static const TaskOps ticketOps;

  static Task make(Ticket control) noexcept {
    Task task;
    ::new (task.storage_.data()) Ticket(std::move(control));
    task.ops_ = &ticketOps;
    return task;
  }

  static Ticket& ticket(void* storage) noexcept { return Task::as<Ticket>(storage); }

  /// Null for a bare callable.
  static TaskControl* control(const Task& task) noexcept {
    return task.ops_ == &ticketOps ? ticket(task.storage_.data()).get() : nullptr;
  }

  /// Whether it is a bare callable, and none of the user's code runs but the call itself.
  static bool isTrivial(const Task& task) noexcept {
    return task.ops_->relocate == nullptr && task.ops_->destroy == nullptr;
  }

  /// Whether moving the task runs none of the user's code, and so may happen under a lock.
  static bool movesAsBytes(const Task& task) noexcept { return task.ops_->relocate == nullptr; }
};

inline TaskControl* controlOf(const Task& task) noexcept {
  return TaskAccess::control(task);
}

inline int priorityOf(const Task& task) noexcept {
  const TaskControl* control = controlOf(task);
  return control == nullptr ? 0 : control->priority();
}

/// Gives a bare callable a control, with no future, so that it can carry options and extras.
TaskControl& ensureControl(Task& task);

/// The user's callable inside a task that has no future; null if it has one.
Task* callableOf(Task& task) noexcept;

}  // namespace rota::detail
