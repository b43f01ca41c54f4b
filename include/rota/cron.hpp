#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <rota/timer/trigger.hpp>

namespace rota {

/// A cron expression read in a time zone, with Debian cron's dialect and daylight-saving rules.
///
///     rota::Cron("30 2 * * MON-FRI", "Europe/Berlin")
///
/// A `Cron` is immutable and cheap to copy, and any number of threads may use one at once.
/// Link with `rota::cron`.
class Cron final : public Trigger {
 public:
  /// `expression` is `[second] minute hour day-of-month month day-of-week`, or a macro such as
  /// `@daily`. `zone` is an IANA name.
  ///
  /// Throws `std::invalid_argument` for a malformed expression, a date that can never occur, an
  /// unknown zone, or text over 1,024 characters.
  explicit Cron(std::string_view expression, std::string_view zone = "UTC");

  // No move operations: moving copies, so that no Cron is ever left empty.
  Cron(const Cron&) = default;
  Cron& operator=(const Cron&) = default;
  ~Cron() override = default;

  using Trigger::next;

  /// The first firing time strictly after `after`, which may be any instant. Firing times lie in
  /// the zone's years 1 to 9999.
  [[nodiscard]] std::optional<std::chrono::sys_seconds> next(
      std::chrono::sys_seconds after) const override;

  /// The expression as given, with one space between fields and none around them.
  [[nodiscard]] const std::string& expression() const noexcept;

  /// The zone's name as given, without surrounding blanks.
  [[nodiscard]] const std::string& zone() const noexcept;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace rota
