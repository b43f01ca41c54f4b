// How workers come and go.

#include <algorithm>
#include <future>
#include <stdexcept>

#include "core/chaos.hpp"
#include "core/text.hpp"
#include "core/timekeeper.hpp"
#include "pool/pool.hpp"

namespace rota::detail {

bool Pool::prestartCoreThread() {
  Lock lock = locked();
  return startWorker(lock, limits_.core, nullptr);
}

std::size_t Pool::threadsBeforeQueueing() const noexcept {
  return growsFirst_ ? limits_.maximum : limits_.core;
}

bool Pool::mayStartWorker(std::size_t limit) const noexcept {
  return workers_.size() < limit &&
         (state() == State::running || (state() == State::shutdown && backlog_.sizeAtMost() > 0));
}

/// Starts a worker if there are fewer than `limit`, and moves `firstTask`, if any, to it.
/// Lets go of the mutex meanwhile.
bool Pool::startWorker(Lock& lock, std::size_t limit, Task* firstTask) noexcept {
  if (!mayStartWorker(limit) || (firstTask != nullptr && state() != State::running)) {
    return false;
  }
  Activity* const activity = keeperOf(*environment_.clock).activity();
  std::shared_ptr<Worker> worker;
  std::optional<std::promise<bool>> go;  // The thread waits to hear whether it has been taken on.
  boost::thread thread;
  std::optional<std::string> failure;
  try {
    worker = std::make_shared<Worker>("-" + std::to_string(threadsNamed_ + 1), activity);
    std::shared_future<bool> taken = go.emplace().get_future().share();
    workers_.push_back(worker);
    ++threadsNamed_;
    const std::shared_ptr<const ThreadFactory> factory = factory_;
    lock.unlock();
    const NoInterruption quiet;
    chaos();
    thread = (*factory)([worker, taken] {
      if (taken.get()) {
        threadMain(*worker);
      }
    });
    if (!thread.joinable()) {
      throw std::runtime_error("the thread factory returned no thread");
    }
  } catch (...) {
    failure = tryDescribe(std::current_exception());
  }
  if (!lock.owns_lock()) {
    lock.lock();
  }
  const bool started = !failure;
  if (started) {
    worker->thread = std::move(thread);
    worker->pool = std::static_pointer_cast<Pool>(weak_from_this().lock());
    if (firstTask != nullptr || hooks_.onThreadStart) {
      worker->busy.store(true, std::memory_order_relaxed);
    } else {
      idle_.beginSearch();
    }
    history_.largestThreads = std::max(history_.largestThreads, ++started_);
    refreshFlags();
    if (activity != nullptr) {
      activity->enter();
    }
  } else {
    workers_.remove(worker);
    ++history_.threadStartFailures;
    startFailure_ = std::move(*failure);
    tryTerminate(lock);
  }
  stateChanged_.notifyAll();
  lock.unlock();
  if (started && firstTask != nullptr) {
    worker->mailbox = std::move(*firstTask);
  }
  if (go) {
    go->set_value(started);
  }
  chaos();
  lock.lock();
  return started;
}

void Pool::startWorkersForBacklog(Lock& lock, std::size_t most) noexcept {
  for (std::size_t wanted = paused_ ? 0 : std::min(most, backlog_.sizeAtMost()); wanted > 0;
       --wanted) {
    if (backlog_.sizeAtMost() == 0 || !startWorker(lock, threadsBeforeQueueing(), nullptr)) {
      return;
    }
  }
}

/// For a task that entered the queue after a change to the pool, which therefore took no account of
/// it. A worker that was started for it may have expired; this one cannot while the task waits.
void Pool::startWorkerForLateTask(Lock& lock) noexcept {
  if (!paused_) {
    startWorker(lock, threadsBeforeQueueing(), nullptr);
  }
}

void Pool::threadMain(Worker& worker) noexcept {
  // Taken out of the worker, which the thread's handle keeps alive, which the pool keeps in turn.
  std::shared_ptr<Pool> pool = std::move(worker.pool);
  const Environment& environment = pool->environment_;
  const std::shared_ptr<Clock> clock = environment.clock;
  ownPool = pool.get();
  nameThisThread(environment.name, worker.suffix);
  ThreadContext context(worker.parker, *clock,
                        environment.interruptThreads ? &worker.thread : nullptr,
                        pool->stop_.get_token());
  context.interruptIfStopping();  // shutdownNow may have come before the handle was stored.
  pool->work(worker);
  environment.callHook(pool->hooks_.onThreadExit);
  pool->finishExit(worker);
  pool.reset();
  if (Activity* activity = keeperOf(*clock).activity()) {
    activity->leave();
  }
}

bool Pool::hasSpareWorker() const noexcept {
  return (limits_.coreTimesOut || started_ > limits_.core) && !paused_;
}

bool Pool::mayTimeOut() const noexcept {
  return hasSpareWorker() && (started_ > 1 || holds_.load() == 0);
}

/// Whether no worker will ever have another task.
bool Pool::isFinished() const noexcept {
  // Holds first: one is released only after its task is in the queue.
  return state() >= State::stop || (sealed_ && holds_.load() == 0 && backlog_.isDrained());
}

/// With the mutex held, by a searcher. Takes it off the pool if it has a reason to go and may.
bool Pool::tryRetire(Worker& worker, bool timedOut) noexcept {
  const bool done = isFinished();
  const bool surplus = started_ > limits_.maximum;
  if (!done && !surplus && !(timedOut && mayTimeOut())) {
    return false;
  }
  --started_;
  refreshFlags();
  chaos();
  // Announce before the last look. Pairs with the pass in admit(): either a producer sees the pool
  // short of a worker and starts one, or we see that producer, its hold or its task.
  if (!done && !surplus && !open_.load() &&
      (!producers_.isEmpty() || (started_ == 0 && holds_.load() > 0) || !backlog_.isDrained())) {
    ++started_;
    refreshFlags();
    return false;
  }
  worker.tally.addTo(history_);
  workers_.remove_if([&worker](const auto& other) { return other.get() == &worker; });
  ++exiting_;
  staffingChanges_ += done ? 0 : 1;
  roomMade_.notifyAll();
  return true;
}

void Pool::finishExit(Worker& worker) noexcept {
  Lock lock(mutex_);
  boost::thread previous = std::exchange(lastToExit_, std::move(worker.thread));
  --exiting_;
  stateChanged_.notifyAll();
  tryTerminate(lock);
  lock.unlock();
  if (previous.joinable()) {
    previous.join();
  }
}

}  // namespace rota::detail
