#pragma once

#include <algorithm>
#include <chrono>

namespace rota::detail {

/// How long before a deadline to wake, so as to spin through the rest.
///
/// On an idle machine, waking takes tens of microseconds. Starting twice that early hides nearly
/// every wake-up. The figure is learnt from past sleeps, so it costs little where waking is quick.
class HeadStart {
 public:
  using Nanos = std::chrono::nanoseconds;

  /// Only a sleep several times as long gets one, which bounds the share of time spent spinning.
  [[nodiscard]] Nanos lengthFor(Nanos sleep) const noexcept {
    const Nanos length = 2 * wakeUp_;
    return sleep > 4 * length ? length : Nanos::zero();
  }

  void recordWakeUp(Nanos overslept) noexcept {
    wakeUp_ += (std::min(overslept, longest) - wakeUp_) / 4;
  }

 private:
  static constexpr Nanos longest = std::chrono::microseconds(50);  // Or the machine is busy.

  Nanos wakeUp_ = longest;
};

}  // namespace rota::detail
