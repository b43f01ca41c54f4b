#include <rota/core/clock.hpp>

#include <atomic>
#include <cerrno>
#include <limits>
#include <system_error>

#ifdef __linux__
#include <sys/timerfd.h>
#include <unistd.h>
#endif

#include "core/fork.hpp"
#include "core/immortal.hpp"
#include "core/thread_context.hpp"
#include "core/timekeeper.hpp"

namespace rota {
namespace detail {
namespace {

class RealTime final : public Timekeeper {
 public:
  [[nodiscard]] TimePoint now() const noexcept override { return std::chrono::steady_clock::now(); }
  [[nodiscard]] WallTime wallTime() const noexcept override {
    return std::chrono::system_clock::now();
  }
  void sleepUntil(Parker& parker, TimePoint deadline) override { parker.park(deadline); }

#ifdef __linux__
  // One thread for the process sleeps on a timer that the kernel cancels when the wall clock is set
  // or the machine resumes. Without it, a step forward would be seen only at the next deadline.
  void watchWallClock() override {
    const std::lock_guard lock(mutex);
    if (watching_) {
      return;
    }
    const int timer = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC);
    if (timer < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot watch the wall clock");
    }
    itimerspec farOff{};
    farOff.it_value.tv_sec = std::numeric_limits<time_t>::max();
    timerfd_settime(timer, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &farOff, nullptr);
    try {
      boost::thread([this, timer] { relaySteps(timer); }).detach();
    } catch (...) {
      ::close(timer);
      throw;
    }
    watching_ = true;
  }

 private:
  void relaySteps(int timer) noexcept {
    nameThisThread("rota-wall", "");
    std::uint64_t expirations = 0;
    while (::read(timer, &expirations, sizeof expirations) < 0 &&
           (errno == ECANCELED || errno == EINTR)) {
      wallClockStepped();
    }
  }

  bool watching_ = false;  // Guarded by mutex.
#endif
};

/// The real clock needs no allocation, and its pointers no reference count.
template <class T>
std::shared_ptr<T> unowned(T& object) noexcept {
  return {std::shared_ptr<void>(), &object};
}

class RealClock final : public Clock {
 public:
  RealClock() noexcept : Clock(unowned<Timekeeper>(time())) {}

 private:
  static RealTime& time() noexcept {
    static const Immortal<RealTime> keeper;
    // The child of a fork has none of the threads that the keeper knows of, and may have inherited
    // its mutex locked. It starts afresh.
    inChildAfterFork([] { ::new (&*keeper) RealTime; });
    return *keeper;
  }
};

}  // namespace

Timekeeper& keeperOf(const Clock& clock) noexcept {
  return *clock.keeper_;
}

}  // namespace detail

const std::shared_ptr<Clock>& Clock::real() noexcept {
  static const detail::Immortal<detail::RealClock> clock;
  static const detail::Immortal<std::shared_ptr<Clock>> pointer(detail::unowned<Clock>(*clock));
  return *pointer;
}

Clock::Clock(std::shared_ptr<detail::Timekeeper> keeper) noexcept : keeper_(std::move(keeper)) {}

TimePoint Clock::now() const noexcept {
  return keeper_->now();
}

WallTime Clock::wallTime() const noexcept {
  return keeper_->wallTime();
}

}  // namespace rota
