// How a worker runs a task.

#include <rota/core/this_task.hpp>

#include <utility>

#include "core/chaos.hpp"
#include "pool/pool.hpp"

namespace rota::detail {
namespace {

Worker::Current show(Worker& worker, Worker::Current current) noexcept {
  const std::lock_guard lock(worker.currentMutex);
  return std::exchange(worker.current, current);
}

void count(Worker& worker, bool failed) noexcept {
  if (failed) {
    worker.tally.failed.add(1);
  }
  worker.tally.completed.add(1);
}

}  // namespace

Pool* Pool::ofThisWorker() noexcept {
  return ownWorker != nullptr ? ownPool : nullptr;
}

bool Pool::isOwnThread() const noexcept {
  return ownPool == this;
}

bool Pool::isHeldUpByThisThread() const noexcept {
  return inOrder_ && ofThisWorker() == this;
}

void Pool::work(Worker& worker) noexcept {
  ownWorker = &worker;
  environment_.callHook(hooks_.onThreadStart);
  Task task = std::move(worker.mailbox);
  const auto busy = [&worker] { return worker.busy.load(std::memory_order_relaxed); };
  while (task || (busy() && take(task)) || search(worker, task)) {
    if (!task) [[unlikely]] {
      doChore();
    } else if (runsStreaks_ && TaskAccess::isTrivial(task)) {
      runStreak(worker, task);
    } else {
      run(worker, task);
      task = nullptr;
    }
  }
  ownWorker = nullptr;
}

/// Runs trivial tasks for as long as they come, and leaves in `task` the first that is not.
/// It skips what `run` does around each, which would add a fifth, so interruption stays on.
void Pool::runStreak(Worker& worker, Task& task) noexcept {
  try {
    ThreadContext::current()->callInterruptibly([&] {
      do {
        chaos();
        task();
        task = nullptr;
        count(worker, false);
      } while (take(task) && TaskAccess::isTrivial(task));
    });
  } catch (...) {
    task = nullptr;
    count(worker, reportEscape(nullptr) != nullptr);
  }
}

void Pool::run(Worker& worker, Task& task) noexcept {
  TaskControl* control = controlOf(task);
  chaos();
  if (control != nullptr && control->hasFuture()) {
    if (control->claim()) {
      observe(worker, control, [control] { return control->run(); });
    }
    return;
  }
  observe(worker, control, [&] {
    std::exception_ptr failure;
    try {
      ThreadContext::current()->callInterruptibly(task);
    } catch (...) {
      failure = reportEscape(control);
    }
    (control == nullptr ? task : *callableOf(task)) = nullptr;
    return failure;
  });
}

bool Pool::runForWaiter(TaskControl& task) {
  {
    const Gate::Pass pass(consumers_);
    if (idle_.count().any() || (diverted_.load() && (isPaused() || state() >= State::stop))) {
      return false;
    }
    chaos();
    if (!task.claimFrom(*this)) {
      return true;
    }
  }
  const NoInterruption quiet;
  observe(*ownWorker, &task, [&task] { return task.run(); });
  return true;
}

/// Calls `body`, which runs the task and returns its failure, between the hooks and the clock
/// reads.
template <class Body>
void Pool::observe(Worker& worker, const TaskControl* task, const Body& body) noexcept {
  const bool labelled = task != nullptr && (task->priority() != 0 || !task->name().empty());
  if (!observed_ && !labelled && worker.current.task == nullptr) [[likely]] {
    count(worker, body() != nullptr);
    return;
  }
  const Clock& clock = *environment_.clock;
  const TimePoint start = timeTasks_ ? clock.now() : never;
  const Worker::Current outer = show(worker, {task, start});
  const auto call = [&](const auto& hook, const auto&... more) {
    try {
      if (hook) {
        hook(environment_.infoFor(task), more...);
      }
    } catch (...) {
      environment_.report(std::current_exception(), task);
    }
  };
  call(hooks_.beforeExecute);
  const std::exception_ptr failure = body();
  call(hooks_.afterExecute, failure);
  if (timeTasks_ && task != nullptr) {
    worker.tally.queueWait.record(between(task->extrasIfAny()->queuedAt, start));
    worker.tally.runTime.record(between(start, clock.now()));
  }
  show(worker, outer);
  count(worker, failure != nullptr);
}

std::exception_ptr Pool::reportEscape(const TaskControl* task) const noexcept {
  std::exception_ptr failure;
  try {
    throw;
  } catch (const boost::thread_interrupted&) {
    failure = this_task::stopRequested() ? nullptr : std::make_exception_ptr(Cancelled());
  } catch (const Cancelled&) {
    failure = this_task::stopRequested() ? nullptr : std::current_exception();
  } catch (...) {
    failure = std::current_exception();
  }
  if (failure) {
    environment_.report(failure, task);
  }
  return failure;
}

}  // namespace rota::detail
