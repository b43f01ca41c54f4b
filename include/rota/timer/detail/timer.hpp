#pragma once

#include <rota/core/clock.hpp>
#include <rota/core/duration.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>

namespace rota::detail {

/// An instant on one of a `Clock`'s two time lines.
struct Deadline {
  enum class Line : std::uint8_t { steady, wall };

  constexpr Deadline(TimePoint time) noexcept : at(time.time_since_epoch()), line(Line::steady) {}
  constexpr Deadline(WallTime time) noexcept : at(time.time_since_epoch()), line(Line::wall) {}
  constexpr Deadline(std::chrono::nanoseconds time, Line timeLine) noexcept
      : at(time), line(timeLine) {}

  static std::chrono::nanoseconds nowOn(Line line, const Clock& clock) noexcept {
    return line == Line::steady ? clock.now().time_since_epoch()
                                : clock.wallTime().time_since_epoch();
  }

  /// A saturated deadline never comes, even to a clock that has saturated too.
  [[nodiscard]] constexpr bool isNever() const noexcept {
    return at == std::chrono::nanoseconds::max();
  }

  [[nodiscard]] bool isDue(const Clock& clock) const noexcept {
    return !isNever() && at <= nowOn(line, clock);
  }

  /// Negative once it has passed.
  [[nodiscard]] std::chrono::nanoseconds remaining(const Clock& clock) const noexcept {
    return saturatingSum(at, -nowOn(line, clock));
  }

  std::chrono::nanoseconds at;
  Line line;
};

/// Something to do at a deadline, once, unless it is removed first. It need not have a future.
///
/// A *reusable* one may be armed again and again. The store keeps room for it, and does not own it.
class Timer {
 public:
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// Called with no lock held.
  virtual void fire() noexcept = 0;

  /// For a reusable one, under the store's lock, as it is taken out: what to fire in its place,
  /// since it may be destroyed as soon as the lock is free.
  [[nodiscard]] virtual Timer& fallDue() noexcept { return *this; }
  /// For one whose wall time was worked out from the present: `Moment::wallLead` as it was. After
  /// a correction of the clock it is fired early, to work it out afresh.
  [[nodiscard]] virtual std::optional<std::chrono::nanoseconds> plannedUnder() const noexcept {
    return std::nullopt;
  }

  /// The store changes it for those two kinds, under its lock.
  [[nodiscard]] Deadline deadline() const noexcept { return {at_, line_}; }
  [[nodiscard]] bool isReusable() const noexcept { return isReusable_; }

 protected:
  struct Reusable {};

  explicit Timer(Reusable /*tag*/) noexcept
      : at_(std::chrono::nanoseconds::max()), line_(Deadline::Line::steady), isReusable_(true) {}
  explicit Timer(Deadline deadline) noexcept : at_(deadline.at), line_(deadline.line) {}
  ~Timer() = default;

 private:
  friend class TimerHeap;
  friend class TimerThread;

  static constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();

  // These three are written under the timer thread's mutex, and the first two read under it.
  std::chrono::nanoseconds at_;
  std::uint32_t position_ = absent;
  // Never cleared, so a read with no lock that sees it set is right. It orders nothing.
  std::atomic<bool> removed_{false};
  const Deadline::Line line_;
  const bool isReusable_ = false;
};

}  // namespace rota::detail
