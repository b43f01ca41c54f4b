#pragma once

#include <rota/core/clock.hpp>
#include <rota/core/detail/wait_list.hpp>

#include <memory>
#include <mutex>

#include "core/parker.hpp"

namespace rota::detail {

/// The library's side of a `Clock`: it tells the time, and puts threads to sleep by it.
class Timekeeper {
 public:
  Timekeeper() = default;
  Timekeeper(const Timekeeper&) = delete;
  Timekeeper& operator=(const Timekeeper&) = delete;
  virtual ~Timekeeper() = default;

  [[nodiscard]] virtual TimePoint now() const noexcept = 0;
  [[nodiscard]] virtual WallTime wallTime() const noexcept = 0;

  /// Parks until `deadline` on this clock, or until unparked.
  virtual void sleepUntil(Parker& parker, TimePoint deadline) = 0;

  /// Where threads on this clock are counted while they are awake. Null for real time.
  [[nodiscard]] virtual Activity* activity() noexcept { return nullptr; }

  /// Makes sure that `wallWatchers` hear of each step of the wall clock from now on.
  virtual void watchWallClock() {}

  void wallClockStepped() noexcept {
    const std::lock_guard lock(mutex);
    wallWatchers.notifyAll();
  }

  std::mutex mutex;  ///< Guards the members below.
  WaitList wallWatchers;
  // Kept here for timer/, which alone knows the type. Only the real clock owns its thread.
  std::weak_ptr<void> timeoutThread;
  std::shared_ptr<void> lastingTimeoutThread;
};

}  // namespace rota::detail
