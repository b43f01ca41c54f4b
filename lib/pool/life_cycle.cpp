// How a pool pauses, shuts down and terminates.

#include "core/chaos.hpp"
#include "core/checks.hpp"
#include "core/waiter.hpp"
#include "pool/pool.hpp"

namespace rota::detail {

/// On return no further task can enter the queue, except as `alreadyAccepted` before `stop`.
void Pool::advanceTo(State target) {
  Lock lock = locked();
  state_.store(std::max(state(), target));
  endPause(lock);  // Or the queue would never drain.
  lock.unlock();
  chaos();
  producers_.drain();
  lock.lock();
  sealed_ = true;
  tryTerminate(lock);
  lock.unlock();
  wakeAll();
}

void Pool::shutdown() {
  const auto keepAlive = shared_from_this();  // The terminated hook may destroy the owner.
  advanceTo(State::shutdown);
}

std::vector<Task> Pool::shutdownNow() {
  const auto keepAlive = shared_from_this();
  std::vector<Task> unrun;
  unrun.reserve(backlog().size());
  advanceTo(State::stop);
  // Empty the queue before interrupting, so that what is returned does not depend on who is
  // quicker.
  consumers_.drain();
  const NoInterruption quiet;
  std::exception_ptr noMemory;
  for (Task task; backlog_.take(task); task = nullptr) {
    try {
      if (controlOf(task) == nullptr || !controlOf(task)->isClaimed()) {
        unrun.push_back(std::move(task));
      }
    } catch (const std::bad_alloc&) {
      noMemory = std::current_exception();  // The task is dropped, which cancels its future.
    }
  }
  stop_.request_stop();
  Lock lock(mutex_);
  for (const auto& worker : workers_) {
    if (environment_.interruptThreads && worker->thread.joinable()) {
      worker->thread.interrupt();
      worker->parker.unpark();
    }
  }
  stateChanged_.notifyAll();
  lock.unlock();
  if (noMemory) {
    environment_.report(noMemory);
  }
  return unrun;
}

void Pool::tryTerminate(Lock& lock) noexcept {
  // The last worker leaves only when nothing is left to run, so the queue needs no look.
  if (!sealed_ || state() >= State::tidying || !workers_.empty() || exiting_ > 0) {
    return;
  }
  const auto keepAlive = weak_from_this().lock();
  state_.store(State::tidying);
  tidier_ = std::this_thread::get_id();
  lock.unlock();
  tidy();
  {
    const NoInterruption quiet;
    environment_.callHook(hooks_.terminated);
  }
  lock.lock();
  tidier_ = {};
  state_.store(State::terminated);
  stateChanged_.notifyAll();
}

/// Whether the pool cannot terminate until the calling thread returns.
bool Pool::holdsUpTermination() const {
  const Lock lock = locked();
  return isOwnThread() || tidier_ == std::this_thread::get_id();
}

bool Pool::awaitTermination(TimePoint deadline) {
  requireSameProcess();
  if (deadline == never && holdsUpTermination() && !isTerminated()) {
    throwDeadlock("a pool's own thread cannot wait for it to terminate");
  }
  return waitUntil(stateChanged_, mutex_, deadline, [this] { return isTerminated(); });
}

bool Pool::isIdle() const noexcept {
  // A drained queue may still count a task whose canceller is on its way to say so.
  return idle_.sleeping() == workers_.size() && exiting_ == 0 &&
         (backlog_.isDrained() || backlog_.size() == 0);
}

bool Pool::awaitIdle(TimePoint deadline) {
  requireSameProcess();
  if (deadline == never && isOwnThread()) {
    throwDeadlock("a pool's own thread cannot wait for it to be idle");
  }
  return waitUntil(stateChanged_, mutex_, deadline, [this] {
    const Lock lock = locked();
    return isIdle();
  });
}

void Pool::close() {
  if (birth_.forked()) {
    return;
  }
  const auto keepAlive = shared_from_this();
  const NoInterruption quiet;
  shutdown();
  if (holdsUpTermination()) {
    return;
  }
  awaitTermination(never);
  Lock lock(mutex_);
  boost::thread last = std::move(lastToExit_);
  lock.unlock();
  if (last.joinable()) {
    last.join();
  }
}

void Pool::disown() noexcept {
  if (birth_.forked()) {
    keepForEver(weak_from_this().lock());
  } else {
    close();
  }
}

void Pool::pause() {
  Lock lock = locked();
  paused_ = state() == State::running;
  refreshFlags();
  lock.unlock();
  consumers_.drain();
}

void Pool::resume() {
  Lock lock = locked();
  if (paused_) {
    endPause(lock);
    lock.unlock();
    wakeAll();
  }
}

/// Publishes the state, and starts the workers that a pause held back. The caller wakes the rest.
void Pool::endPause(Lock& lock) noexcept {
  const bool wasPaused = std::exchange(paused_, false);
  const std::size_t waiting = wasPaused ? backlog_.sizeAtMost() : 0;
  staffingChanges_ += wasPaused ? 1 : 0;
  refreshFlags();
  helpers_.notifyAll();
  roomMade_.notifyAll();
  startWorkersForBacklog(lock, waiting - std::min(waiting, idle_.sleeping()));
}

bool Pool::isPaused() const {
  const Lock lock = locked();
  return paused_;
}

}  // namespace rota::detail
