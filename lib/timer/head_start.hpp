#pragma once

#include <algorithm>
#include <chrono>

namespace rota::detail {

/// How long before a deadline the timer thread wakes, to spin through the rest.
///
/// A due task needs two threads woken in turn, the timer thread and a worker, and on an idle
/// machine each takes tens of microseconds. Starting that much early hides both. The figure is
/// learnt from the thread's own sleeps, so it costs little where waking is quick.
class HeadStart {
 public:
  using Nanos = std::chrono::nanoseconds;

  [[nodiscard]] Nanos length() const noexcept { return 2 * wakeUp_; }

  /// Only a sleep several times as long is worth it, which bounds the share of time spent spinning.
  [[nodiscard]] bool suits(Nanos sleep) const noexcept { return sleep > 4 * length(); }

  void recordWakeUp(Nanos overslept) noexcept {
    constexpr Nanos longest = std::chrono::microseconds(100);  // Beyond that, the machine is busy.
    wakeUp_ += (std::min(overslept, longest) - wakeUp_) / 4;
  }

 private:
  Nanos wakeUp_ = std::chrono::microseconds(50);
};

}  // namespace rota::detail
