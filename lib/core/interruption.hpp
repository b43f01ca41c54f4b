#pragma once

// Turning Boost's interruption off and on. Boost's own guards look the thread up several times at
// each turn, so these hold its switch.
//
// Gain: with Boost's guards the batch and thenApply rows cost 1.1 times as much.

#include <utility>

#include "core/scope_exit.hpp"

namespace rota::detail {

/// Turns interruption off for its lifetime.
class NoInterruption {
 public:
  NoInterruption() noexcept : switch_(ownSwitch()), wasOn_(std::exchange(switch_, false)) {}
  NoInterruption(const NoInterruption&) = delete;
  NoInterruption& operator=(const NoInterruption&) = delete;
  ~NoInterruption() { switch_ = wasOn_; }

  /// Whether interruption is off for the calling thread.
  [[nodiscard]] static bool isInForce() noexcept { return !ownSwitch(); }

 private:
  friend class LastingNoInterruption;

  static bool& ownSwitch() noexcept { return knownSwitch != nullptr ? *knownSwitch : findSwitch(); }
  static bool& findSwitch() noexcept;

  static constinit thread_local bool* knownSwitch;

  bool& switch_;  // Only its own thread touches it.
  const bool wasOn_;
};

/// The same, at the bottom of a thread's stack. It spares those above it the search for the switch.
class LastingNoInterruption {
 public:
  LastingNoInterruption() noexcept { NoInterruption::knownSwitch = &off_.switch_; }
  LastingNoInterruption(const LastingNoInterruption&) = delete;
  LastingNoInterruption& operator=(const LastingNoInterruption&) = delete;
  ~LastingNoInterruption() { NoInterruption::knownSwitch = nullptr; }

  /// Calls `callable` with interruption as it was before, and then turns it off.
  template <class Callable>
  void liftFor(const Callable& callable) const {
    off_.switch_ = off_.wasOn_;
    const ScopeExit offAgain([this] { off_.switch_ = false; });
    callable();
  }

 private:
  const NoInterruption off_;
};

/// On a `boost::thread`: clears its interrupt flag, and says whether that was set. Boost's own way
/// is to throw, which takes microseconds.
bool takeInterrupt() noexcept;

}  // namespace rota::detail
