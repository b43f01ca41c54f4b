#include "timer/stand_in.hpp"

#include <algorithm>

#include "core/chaos.hpp"
#include "core/spin.hpp"

namespace rota::detail {

/// Waking twice as early as waking takes hides nearly every wake-up. Only a sleep several times as
/// long gets that, which bounds the share of time spent spinning.
StandIn::Nanos StandIn::headStartFor(Nanos sleep) const noexcept {
  const Nanos length = 2 * wakeUp_;
  return sleep > 4 * length ? length : Nanos::zero();
}

bool StandIn::await(Parker& parker, const std::atomic<bool>& calledAway) noexcept {
  // On one CPU a thread that is woken starts as soon as its waker sleeps.
  if (timers_.clock() != Clock::real() || !spinningCanPay() || taken_.exchange(true)) {
    return false;
  }
  // Relaxed, as the caller reads it again for what it publishes.
  const auto stays = [&calledAway] { return !calledAway.load(std::memory_order_relaxed); };
  const Clock& clock = *timers_.clock();
  TimePoint dueAt = never;
  for (Nanos lead{}; stays();) {
    dueAt = timers_.lookOut(parker);
    if (dueAt == never) {
      lead = {};
      parker.park();
      continue;
    }
    const Nanos remaining = between(clock.now(), dueAt);
    if (remaining <= lead) {
      break;
    }
    lead = headStartFor(remaining);
    parker.park(dueAt - lead);
    if (const Nanos overslept = clock.now() - (dueAt - lead); overslept >= Nanos::zero()) {
      wakeUp_ += (std::min(overslept, longestWakeUp) - wakeUp_) / 4;
    }
  }
  timers_.stopLookingOut();
  taken_.store(false);
  chaos();
  while (stays() && clock.now() < dueAt) {
    relax(4);
  }
  return stays();
}

}  // namespace rota::detail
