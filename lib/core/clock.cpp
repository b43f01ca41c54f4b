#include <rota/core/clock.hpp>

#include <memory>

#include "core/immortal.hpp"
#include "core/thread_context.hpp"
#include "core/timekeeper.hpp"
#include "platform/at_fork.hpp"
#include "platform/this_thread.hpp"
#include "platform/wall_steps.hpp"

namespace rota {
namespace detail {
namespace {

class RealTime final : public Timekeeper {
 public:
  static RealTime& instance() noexcept {
    static const Immortal<RealTime> keeper;
    // The child of a fork has none of the threads that the keeper knows of, and may have inherited
    // its locks taken. It starts afresh.
    [[maybe_unused]] static const bool renews = [] {
      inChildAfterFork([] { ::new (&*keeper) RealTime; });
      return true;
    }();
    return *keeper;
  }

  [[nodiscard]] TimePoint now() const noexcept override { return std::chrono::steady_clock::now(); }
  [[nodiscard]] WallTime wallTime() const noexcept override {
    return std::chrono::system_clock::now();
  }
  void sleepUntil(Parker& parker, TimePoint deadline) override { parker.park(deadline); }

  /// One thread relays the steps for the whole process.
  void watchWallClock() override {
    const Lock lock(mutex_);
    if (steps_ || !WallSteps::areAnnounced()) {
      return;
    }
    auto steps = std::make_unique<WallSteps>();
    relay_ = startOwnThread([this, &watched = *steps] {
      nameThisThread("rota-wall", "");
      while (watched.await()) {
        wallStepped().notifyAll();
      }
    });
    steps_ = std::move(steps);
  }

  void endWatch() noexcept {
    const Lock lock(mutex_);
    if (steps_) {
      const NoInterruption quiet;
      steps_->end();
      relay_.join();
      steps_.reset();
    }
  }

 private:
  Mutex mutex_;
  std::unique_ptr<WallSteps> steps_ ROTA_GUARDED_BY(mutex_);
  boost::thread relay_ ROTA_GUARDED_BY(mutex_);
};

// At load, so that its fork handler is never registered during an unload.
[[maybe_unused]] const RealTime& realTimeAtLoad = RealTime::instance();

// A thread must not outlive its code.
ROTA_AT_UNLOAD void endWallWatch() {
  RealTime::instance().endWatch();
}

/// The real clock needs no allocation, and its pointers no reference count.
template <class T>
std::shared_ptr<T> unowned(T& object) noexcept {
  return {std::shared_ptr<void>(), &object};
}

class RealClock final : public Clock {
 public:
  RealClock() noexcept : Clock(unowned<Timekeeper>(RealTime::instance())) {}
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
