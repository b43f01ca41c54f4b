// How an idle worker stands in for the timer thread.
//
// A task that the timer thread fires waits for two threads to wake in turn. So one idle worker sets
// an alarm of its own, a little early, and fires the timer itself if it gets there first. The timer
// thread keeps its alarm whatever the stand-in does, so no timer waits for a stand-in to wake.

#include <utility>

#include "core/chaos.hpp"
#include "timer/timer_thread.hpp"

namespace rota::detail {

bool TimerThread::standIn(Parker& parker, const std::atomic<bool>& calledAway) noexcept {
  // On one CPU a thread that is woken starts as soon as its waker sleeps.
  if (clock_ != Clock::real() || !spinningCanPay()) {
    return false;
  }
  // Relaxed, as the caller reads it again for what it publishes.
  const auto stays = [&calledAway] { return !calledAway.load(std::memory_order_relaxed); };
  Lock lock(mutex_);
  if (standIn_ != nullptr) {
    return false;
  }
  standIn_ = &parker;
  for (std::chrono::nanoseconds lead{}; stays();) {
    const Next first = next();
    heldUp_ = heldUp_ || firing_;
    standInAwaits_ = firing_ || stopped_ ? never : first.dueAt;
    if (standInAwaits_ != never && first.remaining <= lead) {
      break;
    }
    lead = headStart_.lengthFor(first.remaining);
    const TimePoint alarm = standInAwaits_ == never ? never : standInAwaits_ - lead;
    lock.unlock();
    if (alarm != never) {
      wakePunctually();
    }
    parker.park(alarm);
    const TimePoint woke = clock_->now();
    lock.lock();
    if (woke >= alarm) {
      headStart_.recordWakeUp(woke - alarm);
    }
  }
  standIn_ = nullptr;
  const TimePoint dueAt = standInAwaits_;
  lock.unlock();
  chaos();
  while (stays() && clock_->now() < dueAt) {
    relax(4);
  }
  return stays();
}

/// With the mutex held, which keeps the stand-in's parker alive.
void TimerThread::remindStandIn(const Next& first) noexcept {
  if (standIn_ != nullptr && !firing_ && first.dueAt < standInAwaits_) {
    standIn_->unpark();
  }
}

void TimerThread::fireAsStandIn() noexcept {
  Lock lock(mutex_);
  const Next first = next();
  if (!first.isDue() || firing_ || stopped_) {
    return;
  }
  fire(lock, first);
  caughtUp_.notifyAll();
  if (std::exchange(heldUp_, false)) {
    lock.unlock();
    parker_.unpark();
  }
}

}  // namespace rota::detail
