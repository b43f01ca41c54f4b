#pragma once

#include <rota/core/detail/boost_config.hpp>
#include <rota/core/duration.hpp>

#include <boost/thread/condition_variable.hpp>

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace rota::detail {

/// Counts the threads on a manual clock that are not parked.
///
/// A waker counts the thread that it wakes, so the total never touches zero while work is on its
/// way from one thread to another.
class Activity {
 public:
  void enter() noexcept;
  void leave() noexcept;
  void awaitQuiet() noexcept;

 private:
  std::mutex mutex_;  // Guards awake_. Taken last: nothing is locked under it.
  std::condition_variable quiet_;
  std::size_t awake_ = 0;
};

/// Where one thread sleeps. Every wait in the library ends here.
///
/// An `unpark` that comes first makes the next `park` return at once, so "publish, then unpark"
/// against "look, then park" loses no wake-up. `park` may return for an old reason: always loop.
class Parker {
 public:
  explicit Parker(Activity* activity = nullptr) : activity_(activity) {}

  /// `deadline` is in real time. An interruption point, where interruption is on.
  void park(TimePoint deadline = never);

  /// The caller must keep the parker alive until this returns.
  void unpark() noexcept;

 private:
  enum class Sleep { none, plain, interruptible };

  void sleepInterruptibly(std::unique_lock<std::mutex>& lock, TimePoint deadline);
  Sleep markAwake() noexcept;

  Activity* const activity_;
  std::mutex mutex_;  // Guards permit_ and sleep_.
  bool permit_ = false;
  Sleep sleep_ = Sleep::none;
  // Boost's can be interrupted, but signals under a lock of its own, which costs idle workers a
  // second context switch.
  std::condition_variable plain_;
  boost::condition_variable_any interruptible_;
};

}  // namespace rota::detail
