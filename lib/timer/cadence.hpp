#pragma once

#include <rota/timer/detail/timer.hpp>
#include <rota/timer/job_options.hpp>
#include <rota/timer/trigger.hpp>

#include <memory>
#include <optional>

namespace rota::detail {

/// When the runs of one repeating job are due. Its owner calls it from one thread at a time.
class Cadence {
 public:
  using Nanos = std::chrono::nanoseconds;

  // Each throws std::invalid_argument for a bad value.
  static Cadence fixedRate(Duration initialDelay, Duration period, const JobOptions& options);
  static Cadence fixedDelay(Duration initialDelay, Duration delay, const JobOptions& options);
  static Cadence triggered(std::shared_ptr<const Trigger> trigger, const JobOptions& options);

  [[nodiscard]] Deadline::Line line() const noexcept;
  [[nodiscard]] OnFailure defaultOnFailure() const noexcept;

  // Times are on line(). Each returns nothing once a trigger has run out, and throws what it
  // throws.
  [[nodiscard]] std::optional<Deadline> first(Nanos now);
  [[nodiscard]] std::optional<Deadline> next(Nanos started, Nanos ended);

 private:
  enum class Kind { rate, delay, trigger };

  Cadence(Kind kind, const JobOptions& options);

  /// The first time on the schedule strictly after `time`.
  [[nodiscard]] std::optional<Nanos> slotAfter(Nanos time) const;
  [[nodiscard]] std::optional<Nanos> slotFollowing(Nanos started, Nanos ended) const;
  std::optional<Deadline> moveTo(std::optional<Nanos> slot);

  Kind kind_;
  Missed missed_;
  Nanos mostJitter_;
  Nanos initialDelay_{};
  Nanos period_{};
  std::shared_ptr<const Trigger> trigger_;

  Nanos slot_{};    // When the current run was due,
  Nanos jitter_{};  // and how long it was put off.
};

}  // namespace rota::detail
