#include "pool/intake.hpp"

#include <optional>

#include "core/chaos.hpp"
#include "core/waiter.hpp"
#include "pool/shift.hpp"

namespace rota::detail {
namespace {

bool ignoresCapacity(Admission how) noexcept {
  return how >= Admission::pastCapacity;
}

Phase latestPhaseFor(Admission how) noexcept {
  if (how == Admission::resumption) {
    return Phase::stop;
  }
  return how == Admission::alreadyAccepted ? Phase::shutdown : Phase::running;
}

/// Or a caller that retries a refused task would bury it under a wrapper for each attempt.
bool wasDecoratedBy(const Task& task, const ExecutorCore& executor) noexcept {
  const BareTask* const bare = bareTaskOf(task);
  return bare != nullptr && bare->decoratedBy.lock().get() == &executor;
}

/// Waits for something that another thread is about to do.
template <class Predicate>
void awaitBriefly(Signal& signal, const Predicate& done) {
  const NoInterruption quiet;
  const Waiting waiting(WaitKind::bounded);
  waitUntil(signal, never, done);
  // A thread of the library's has one parker, so this may have used up a wake-up that was meant for
  // the wait in Rejector::blockForRoom().
  if (const ThreadContext* thread = ThreadContext::current()) {
    thread->parker().unpark();
  }
}

}  // namespace

void Intake::prepare(Task& task, Admission how) {
  if (alwaysDresses_ || pool_.probe.isTraced()) [[unlikely]] {
    dress(task);
  }
  if (ignoresCapacity(how) && pool_.work.backlog().isBounded()) [[unlikely]] {
    ensureControl(task).pin();
  }
  if (controlOf(task) != nullptr && pool_.work.backlog().isCluttered()) [[unlikely]] {
    pool_.work.purge();
  }
}

[[gnu::noinline]] void Intake::dress(Task& task) {
  const Environment& environment = pool_.environment;
  // A task with a future was decorated when that was made.
  if (environment.decorate) {
    if (Task* callable = callableOf(task);
        callable != nullptr && !wasDecoratedBy(task, pool_.work.owner())) {
      *callable = environment.decorated(std::move(*callable));
    }
  }
  if (timesTasks_) {
    ensureControl(task).label().queuedAt = environment.clock->now();
  }
  if (pool_.probe.isTraced()) {
    // An address is what ties this mark to its slice.
    // Gain: with a control in place of the box, an event costs 1.3 times as much.
    if (controlOf(task) == nullptr && TaskAccess::boxOf(task) == nullptr) {
      TaskAccess::box(task);
    }
    pool_.probe.record(
        Event::about(task, isResumption(task) ? Event::Kind::resumed : Event::Kind::submitted));
  }
}

bool Intake::offer(Task& task, Admission how) {
  if (!pool_.run.isOpen(std::memory_order_relaxed)) [[unlikely]] {
    return false;
  }
  std::shared_ptr<ExecutorCore> keepAlive;
  {
    // The pass also keeps the pool alive, should the task destroy it before we are done.
    const Gate::Pass pass(pool_.run.producers());
    chaos();
    if (!pool_.run.isOpen() || !pool_.work.offer(task, ignoresCapacity(how))) [[unlikely]] {
      return false;
    }
    // Pairs with Pool::changeLimits(): either it counts this task, or we see that it wants threads.
    if (pool_.run.isOpen()) [[likely]] {
      return true;
    }
    keepAlive = pool_.keepAlive();
  }
  starter_.start(Need::backlog);
  return true;
}

Refusal Intake::place(Task& task, Admission how) {
  const std::size_t changesSeen = Decision(pool_).crew().changes();
  // Each step looks at the state afresh. A new worker gets its task directly, unless that would
  // take it past a pause or past tasks that are already due.
  Task* const direct = ignoresCapacity(how) ? nullptr : &task;
  if (direct != nullptr) {
    starter_.start(Need::core, direct);
  }
  if (task && pool_.growsFirst && !handOff(task)) {
    starter_.start(Need::extra, &task);
  }
  if (!task) {
    return std::nullopt;
  }
  if (direct == nullptr) {
    starter_.start(Need::core);
  }
  bool queued = false;
  {
    // Taken under the mutex, so that what was decided there still holds. After shutdown nobody
    // drains the gate again, so only a hold keeps the workers from leaving.
    Hold late;
    std::optional<Gate::Pass> pass;
    const Refusal refusal = withWorker(how, direct, [&] {
      pass.emplace(pool_.run.producers());
      late = pool_.run.isRunning() ? Hold() : Hold(pool_);
    });
    if (refusal || !task) {
      return refusal;
    }
    queued = pool_.work.offer(task, ignoresCapacity(how));
  }
  if (queued) {
    startForLateTask(changesSeen);
  } else if (pool_.growsFirst || !starter_.start(Need::extra, &task)) {
    return pool_.run.isRunning() ? Reason::saturated : Reason::shutDown;
  }
  return std::nullopt;
}

/// Calls `secure` under the mutex, at a time when the pool is open to the caller and has a worker.
/// It does not if it refuses, or has started a worker that took `firstTask`.
template <class Secure>
Refusal Intake::withWorker(Admission how, Task* firstTask, const Secure& secure) {
  const Phase latest = latestPhaseFor(how);
  // With no keep-alive and no hold, each new worker could be gone before we have the mutex again.
  Hold meanwhile;
  for (bool tried = false;;) {
    bool mustWait = false;
    {
      const Decision decision(pool_);
      if (pool_.run.phase() > latest) {
        return Reason::shutDown;
      }
      if (decision.crew().onDuty() > 0) {
        secure();
        return std::nullopt;
      }
      // Another's thread may yet fail to start, so nothing can be queued on the strength of it.
      mustWait = starter_.othersAreStarting(decision);
      if (!mustWait && (tried || !pool_.run.isRunning())) {
        return pool_.run.isRunning() ? Reason::noThread : Reason::shutDown;
      }
      if (!mustWait && !meanwhile) {
        meanwhile = Hold(pool_);
      }
    }
    if (mustWait) {
      awaitBriefly(pool_.stateChanged, [this] {
        const Decision decision(pool_);
        return decision.crew().onDuty() > 0 || !starter_.othersAreStarting(decision);
      });
    } else {
      tried = failsToStartFirst(firstTask);
      if (firstTask != nullptr && !*firstTask) {
        return std::nullopt;
      }
    }
  }
}

bool Intake::failsToStartFirst(Task* firstTask) noexcept {
  // Inside the factory, our own start may be what leaves no room for another.
  const Starter::Result result = starter_.attempt(Need::first, firstTask);
  return result == Starter::Result::failed ||
         (result == Starter::Result::notNeeded && starter_.isStartingOne());
}

/// Gives the task to a sleeping worker, if there is one and no task is ahead of it.
bool Intake::handOff(Task& task) {
  // A searcher shows as idle, so it must be given the chance: in a moment it sleeps or has a task.
  const auto settled = [this] {
    const IdleWorkers::Count idle = pool_.idle.count();
    return idle.anySleeping() || !idle.anySearching();
  };
  const Shift* const own = Shift::current();
  const bool callerIsSearching = own != nullptr && own->belongsTo(pool_) && own->isSearching();
  std::shared_ptr<Worker> worker;
  while (!worker) {
    if (!callerIsSearching && !settled()) {
      awaitBriefly(pool_.roomMade, settled);
    }
    Decision decision(pool_);
    if (!callerIsSearching && !settled()) {
      continue;
    }
    if (!pool_.run.isRunning() || pool_.run.isPaused(decision) ||
        pool_.idle.sleeping(decision) == 0 || !pool_.work.isDrained()) {
      return false;
    }
    // Busy from now on, so that nobody waits for it while the user's move constructor runs.
    worker = pool_.idle.hire(decision);
    decision.notify(pool_.noneFree);
  }
  chaos();
  worker->deliver(task);
  worker->signal();
  return true;
}

/// For a task that may have entered the queue after a change to the pool, which then took no
/// account of it. A worker that was started for it may have expired; this one cannot while it
/// waits.
void Intake::startForLateTask(std::size_t changesSeen) noexcept {
  // After shutdown a thread with no hold to stay for would leave at once, and a serial executor
  // would start another for each task in its line.
  const bool changed = Decision(pool_).crew().changes() != changesSeen;
  if (changed || (!pool_.run.isRunning() && pool_.run.isHeld())) {
    starter_.start(Need::backlog);
  }
}

Hold Intake::holdIfOpen() noexcept {
  if (!isOpen()) [[unlikely]] {
    return {};
  }
  const Gate::Pass pass(pool_.run.producers());
  return pool_.run.isOpen() ? Hold(pool_) : Hold();
}

Refusal Intake::takeHold(Hold& hold, Admission how) {
  ROTA_ASSERT(!hold);
  hold = holdIfOpen();
  if (hold) {
    return std::nullopt;
  }
  if (pool_.birth.forked()) {
    return Reason::forked;
  }
  if (how != Admission::resumption) {
    starter_.start(Need::core);
  }
  return withWorker(how, nullptr, [&] { hold = Hold(pool_); });
}

}  // namespace rota::detail
