// How a worker finds its next task, sleeps and is woken. IdleWorkers has the argument.

#include "core/chaos.hpp"
#include "core/timekeeper.hpp"
#include "pool/pool.hpp"

namespace rota::detail {

bool Pool::take(Task& task) noexcept {
  if (diverted_.load(std::memory_order_relaxed)) {
    return false;
  }
  {
    const Gate::Pass pass(consumers_);
    chaos();
    if (diverted_.load() || !backlog_.take(task)) {
      return false;
    }
  }
  announceRoom();
  return true;
}

/// Returns false once the worker has retired. Otherwise it has a task, or else a chore.
bool Pool::search(Worker& worker, Task& task) noexcept {
  if (worker.busy.load(std::memory_order_relaxed)) {
    idle_.beginSearch();
    worker.busy.store(false, std::memory_order_release);
  }
  bool found = spinForTask(worker, task);
  while (!found) {
    const Rested rested = rest(worker);
    if (rested == Rested::retired) {
      break;
    }
    if (worker.mailbox) {
      task = std::move(worker.mailbox);
      return true;  // It was hired, which ended its search.
    }
    found = take(task) || rested == Rested::forChore || spinForTask(worker, task);
  }
  worker.busy.store(found, std::memory_order_release);
  chaos();
  endSearch();
  if (!found && isShutdown()) {
    wakeAll();  // Whatever let this worker go lets the others go too.
  }
  return found;
}

bool Pool::spinForTask(Worker& worker, Task& task) noexcept {
  // Only while tasks come by the queue, and not on a manual clock, which is waiting for us to park.
  if (!open_.load(std::memory_order_relaxed) && (growsFirst_ || isShutdown())) {
    return false;
  }
  if (backlog_.capacity() == 0 || keeperOf(*environment_.clock).activity() != nullptr) {
    return false;
  }
  const bool found = spinners_.fetch_add(1, std::memory_order_relaxed) < mostSpinners_ &&
                     worker.spinner.until([&] { return take(task); });
  spinners_.fetch_sub(1, std::memory_order_relaxed);
  return found;
}

/// Sleeps until there may be a task. Returns as a searcher, hired or retired.
Pool::Rested Pool::rest(Worker& worker) noexcept {
  chaos();
  Lock lock(mutex_);
  for (bool timedOut = false; !tryRetire(worker, timedOut); timedOut = true) {
    if (timedOut) {
      return Rested::toSearch;
    }
    // Announce before the last look at the queue. Pairs with the count read in enqueue(): either
    // we see the new task, or its producer sees us.
    idle_.push(worker);
    chaos();
    // A purge may have taken the task that tryRetire() stayed for, and a purge wakes nobody.
    if ((!paused_ && backlog_.hasNext()) || isFinished()) {
      idle_.remove(worker);
      return Rested::toSearch;
    }
    if (stateChanged_.hasWaiters() && isIdle()) {
      stateChanged_.notifyAll();
    }
    if (growsFirst_) {
      roomMade_.notifyAll();
    }
    const auto keepAlive = mayTimeOut() ? std::optional<Duration>(limits_.keepAlive) : std::nullopt;
    sleepsForHolds_ = sleepsForHolds_ || (!keepAlive && hasSpareWorker());
    const bool takesChores = !keepAlive && !paused_;
    lock.unlock();
    const bool hasChore = takesChores && awaitChore(worker);
    if (!hasChore && sleep(worker, keepAlive)) {
      return Rested::toSearch;
    }
    chaos();
    lock.lock();
    if (!idle_.remove(worker)) {
      lock.unlock();
      sleep(worker, std::nullopt);  // A waker chose us just now, and may bring a task.
      return Rested::toSearch;
    }
    if (hasChore) {
      return Rested::forChore;
    }
  }
  return Rested::retired;
}

/// Returns true when signalled, and false if `keepAlive` passes first.
bool Pool::sleep(Worker& worker, std::optional<Duration> keepAlive) noexcept {
  const auto signalled = [&worker] { return worker.signalled.load(std::memory_order_acquire); };
  Timekeeper& time = keeperOf(*environment_.clock);
  const TimePoint deadline = keepAlive ? after(time.now(), *keepAlive) : never;
  while (!signalled()) {
    if (deadline != never && time.now() >= deadline) {
      return false;
    }
    time.sleepUntil(worker.parker, deadline);
  }
  return true;
}

void Pool::endSearch() noexcept {
  const IdleWorkers::Count left = idle_.endSearch();
  chaos();
  if (left.anySearching()) {
    return;
  }
  if (left.anySleeping()) {
    if (backlog_.hasNext()) {
      wakeOne();
    }
  } else if (helpers_.hasWaiters() || (growsFirst_ && roomMade_.hasWaiters())) {
    // Pairs with runForWaiter() and handOff(): either they see that nobody is free, or we see them.
    const Lock lock(mutex_);
    helpers_.notifyAll();
    roomMade_.notifyAll();
  }
}

void Pool::wakeOne() noexcept {
  Lock lock(mutex_);
  if (paused_ || idle_.count().anySearching()) {
    return;
  }
  const std::shared_ptr<Worker> worker = idle_.pop();
  lock.unlock();
  if (worker) {
    chaos();
    worker->signal();
  }
}

/// For a change that each sleeper must judge for itself. It is rare, so it signals under the mutex.
void Pool::wakeAll(const Lock& /*lock*/) noexcept {
  while (const std::shared_ptr<Worker> worker = idle_.pop()) {
    worker->signal();
  }
}

}  // namespace rota::detail
