#pragma once

#include <atomic>
#include <chrono>

#include "timer/timer_thread.hpp"

namespace rota::detail {

/// Lets one idle worker stand in for the timer thread.
///
/// A task that the timer thread fires waits for two threads to wake in turn. So one idle worker
/// sets an alarm of its own, a little early, and fires the timer itself if it gets there first. The
/// timer thread keeps its alarm whatever the stand-in does, so no timer waits for a stand-in to
/// wake.
///
/// Gain: without it the median lateness is 9 times as long.
class StandIn {
 public:
  explicit StandIn(TimerThread& timers) noexcept : timers_(timers) {}

  /// Parks an idle worker until the first timer is due, and returns true. Returns false once it is
  /// `calledAway`, whose setter must unpark it; or at once, if no stand-in is wanted.
  [[nodiscard]] bool await(Parker& parker, const std::atomic<bool>& calledAway) noexcept;

 private:
  using Nanos = std::chrono::nanoseconds;

  [[nodiscard]] Nanos headStartFor(Nanos sleep) const noexcept;

  static constexpr Nanos longestWakeUp = std::chrono::microseconds(60);  // Or the machine is busy.

  TimerThread& timers_;
  std::atomic<bool> taken_{false};  // Picks the one stand-in, and passes wakeUp_ on to the next.
  Nanos wakeUp_ = longestWakeUp;    // How long past its alarm a sleep has been lasting.
};

}  // namespace rota::detail
