// How a task gets into a pool: below core, to a new thread; else into the queue; if that is full,
// to a new thread up to the maximum; else it is refused.

#include <algorithm>
#include <optional>
#include <utility>

#include "core/chaos.hpp"
#include "core/scope_exit.hpp"
#include "core/waiter.hpp"
#include "pool/pool.hpp"

namespace rota::detail {
namespace {

bool ignoresCapacity(Admission how) noexcept {
  return how == Admission::pastCapacity || how == Admission::alreadyAccepted;
}

/// Or a caller that retries a refused task would bury it under a wrapper for each attempt.
bool wasDecoratedBy(const Task& task, const ExecutorCore& pool) noexcept {
  const TaskControl* control = controlOf(task);
  const TaskExtras* notes = control == nullptr ? nullptr : control->extrasIfAny();
  return notes != nullptr && notes->decoratedBy.lock().get() == &pool;
}

/// Waits on `list`, with the lock let go, for something that another thread is about to do.
template <class Predicate>
void awaitBriefly(std::unique_lock<std::mutex>& lock, WaitList& list, const Predicate& done) {
  lock.unlock();
  const NoInterruption quiet;
  waitUntil(list, *lock.mutex(), never, done);
  // A thread of the library's has one parker, so this may have used up a wake-up that was meant for
  // the wait in blockForRoom().
  if (const ThreadContext* thread = ThreadContext::current()) {
    thread->parker().unpark();
  }
  lock.lock();
}

}  // namespace

bool Pool::admit(Task& task, Admission how) {
  if (birth_.forked()) [[unlikely]] {
    if (how == Admission::byPolicy) {
      throwRejection(Reason::forked);
    }
    return false;
  }
  if (timeTasks_ || environment_.decorate || ignoresCapacity(how)) [[unlikely]] {
    prepare(task, how);
  }
  if (controlOf(task) != nullptr && backlog_.isCluttered()) [[unlikely]] {
    backlog_.purge();
  }
  if (open_.load(std::memory_order_relaxed)) [[likely]] {
    // The pass also keeps the pool alive, should the task destroy it before enqueue() returns.
    std::optional<Gate::Pass> pass(std::in_place, producers_);
    chaos();
    if (open_.load() && enqueue(task, how)) {
      // Pairs with changeLimits(): either it counts this task, or we see that it wants threads.
      if (!open_.load()) [[unlikely]] {
        const auto keepAlive = shared_from_this();
        pass.reset();
        Lock lock(mutex_);
        startWorkerForLateTask(lock);
      }
      return true;
    }
  }
  const auto keepAlive = shared_from_this();
  const Refusal refusal = place(task, how);
  if (!refusal) {
    return true;
  }
  if (environment_.decorate && callableOf(task) != nullptr) {
    ensureControl(task).extras().decoratedBy = keepAlive;
  }
  if (how == Admission::byPolicy) {
    reject(task, *refusal);
    return true;
  }
  const Lock lock(mutex_);
  ++history_.rejected;
  return false;
}

void Pool::prepare(Task& task, Admission how) {
  // A task with a future was decorated when that was made.
  if (Task* callable = callableOf(task);
      callable != nullptr && environment_.decorate && !wasDecoratedBy(task, *this)) {
    *callable = environment_.decorated(std::move(*callable));
  }
  if (timeTasks_) {
    ensureControl(task).extras().queuedAt = environment_.clock->now();
  }
  if (ignoresCapacity(how) && backlog_.isBounded()) {
    ensureControl(task).extras().pinned = true;
  }
}

bool Pool::enqueue(Task& task, Admission how) {
  chaos();
  if (!backlog_.offer(task, ignoresCapacity(how))) {
    return false;
  }
  chaos();
  if (const IdleWorkers::Count idle = idle_.count(); idle.anySleeping() && !idle.anySearching()) {
    wakeOne();
  }
  return true;
}

Pool::Refusal Pool::place(Task& task, Admission how) {
  Lock lock(mutex_);
  const std::size_t changesSeen = staffingChanges_;
  // Each step may let go of the mutex, so each looks at the state afresh. A new worker gets its
  // task directly, unless that would take it past a pause or past tasks that are already due.
  const bool direct = !ignoresCapacity(how);
  if (direct && !paused_ && startWorker(lock, limits_.core, &task)) {
    return std::nullopt;
  }
  if (growsFirst_ &&
      (handOff(lock, task) || (!paused_ && startWorker(lock, limits_.maximum, &task)))) {
    return std::nullopt;
  }
  if (!direct || paused_) {
    startWorker(lock, limits_.core, nullptr);
  }
  if (const Refusal refusal = ensureWorker(lock, how, direct ? &task : nullptr); refusal || !task) {
    return refusal;
  }
  if (enqueueUnlocked(lock, task, how)) {
    // After shutdown, a thread starts only for a task that is already in the queue. With no hold it
    // would leave at once, and a serial executor would start another for each task in its line.
    if (staffingChanges_ != changesSeen || (state() != State::running && holds_.load() > 0)) {
      startWorkerForLateTask(lock);
    }
    return std::nullopt;
  }
  if (!paused_ && !growsFirst_ && startWorker(lock, limits_.maximum, &task)) {
    return std::nullopt;
  }
  return state() == State::running ? Reason::saturated : Reason::shutDown;
}

/// On success the pool is open to the caller and has a worker, which may have taken `firstTask`.
Pool::Refusal Pool::ensureWorker(Lock& lock, Admission how, Task* firstTask) {
  const State latest = how == Admission::alreadyAccepted ? State::shutdown : State::running;
  const auto othersAreStarting = [this] {
    return std::ranges::any_of(workers_, [](const auto& worker) {
      return !worker->thread.joinable() && worker->starter != std::this_thread::get_id();
    });
  };
  for (bool tried = false; state() <= latest;) {
    if (started_ > 0) {
      return std::nullopt;
    }
    if (othersAreStarting()) {
      // That thread may yet fail to start, so nothing can be queued on the strength of it.
      awaitBriefly(lock, stateChanged_, [&] {
        const Lock peek(mutex_);
        return started_ > 0 || !othersAreStarting();
      });
    } else if (tried || state() != State::running) {
      return state() == State::running ? Reason::noThread : Reason::shutDown;
    } else {
      Task* const given = paused_ ? nullptr : firstTask;
      // With no keep-alive and no hold, each new worker could be gone before we have the mutex
      // again.
      holdAgain();
      tried = !startWorker(lock, limits_.maximum, given);
      if (holds_.fetch_sub(1) == 1) {
        dismissThoseHeld(lock);
      }
      if (!tried && given != nullptr) {
        return std::nullopt;
      }
    }
  }
  return Reason::shutDown;
}

/// Takes the pass before letting go of the mutex, so that what was decided under it still holds.
bool Pool::enqueueUnlocked(Lock& lock, Task& task, Admission how) {
  // After shutdown nobody drains the gate again, so only a hold keeps the workers from leaving.
  const bool late = state() != State::running;
  if (late) {
    holdAgain();
  }
  const ScopeExit relock([&] {
    if (late) {
      release();
    }
    lock.lock();
  });
  const Gate::Pass pass(producers_);
  lock.unlock();
  return enqueue(task, how);
}

bool Pool::handOff(Lock& lock, Task& task) {
  // A searcher shows as idle, so it must be given the chance: in a moment it sleeps or has a task.
  const auto settled = [this] {
    const IdleWorkers::Count idle = idle_.count();
    return idle.anySleeping() || !idle.anySearching();
  };
  const bool callerIsSearching = ofThisWorker() == this && !ownWorker->busy.load();
  while (!settled() && !callerIsSearching) {
    awaitBriefly(lock, roomMade_, settled);
  }
  if (state() != State::running || paused_ || idle_.sleeping() == 0 || !backlog_.isDrained()) {
    return false;
  }
  // Busy from now on, so that nobody waits for it while the user's move constructor runs.
  const std::shared_ptr<Worker> worker = idle_.hire();
  worker->busy.store(true, std::memory_order_relaxed);
  helpers_.notifyAll();
  lock.unlock();
  chaos();
  worker->mailbox = std::move(task);
  worker->signal();
  return true;
}

void Pool::taskWithdrawn() noexcept {
  if (birth_.forked()) [[unlikely]] {
    return;
  }
  backlog_.withdraw();
  announceRoom();
  if (stateChanged_.hasWaiters() && diverted_.load()) {
    const Lock lock(mutex_);
    stateChanged_.notifyAll();  // A paused pool may have become idle.
  }
}

void Pool::announceRoom() noexcept {
  if (backlog_.isBounded() && roomMade_.hasWaiters()) {
    const Lock lock(mutex_);
    roomMade_.notifyAll();
  }
}

Pool::Refusal Pool::hold() {
  if (birth_.forked()) {
    return Reason::forked;
  }
  if (open_.load(std::memory_order_relaxed)) {
    const Gate::Pass pass(producers_);
    if (open_.load()) {
      holdAgain();
      return std::nullopt;
    }
  }
  Lock lock(mutex_);
  startWorker(lock, limits_.core, nullptr);
  const Refusal refusal = ensureWorker(lock, Admission::byPolicy, nullptr);
  if (!refusal) {
    holdAgain();
  }
  return refusal;
}

void Pool::release() noexcept {
  if (holds_.fetch_sub(1) == 1 && !birth_.forked()) {
    dismissThoseHeld(Lock(mutex_));
  }
}

/// After the last hold. A worker that stayed for the holds saw them under the mutex, so by now it
/// is asleep.
void Pool::dismissThoseHeld(const Lock& lock) noexcept {
  if (std::exchange(sleepsForHolds_, false) || state() != State::running) {
    wakeAll(lock);
  }
}

}  // namespace rota::detail
