#pragma once

#include <bit>
#include <cstdint>
#include <optional>

namespace rota::detail::cron {

/// A set of numbers from 0 to 63.
class ValueSet {
 public:
  void add(unsigned value) { bits_ |= std::uint64_t{1} << value; }

  [[nodiscard]] bool contains(unsigned value) const { return ((bits_ >> value) & 1U) != 0; }

  /// The smallest member that is at least `value`.
  [[nodiscard]] std::optional<unsigned> firstFrom(unsigned value) const {
    const std::uint64_t rest = bits_ >> value;
    if (rest == 0) {
      return std::nullopt;
    }
    return value + static_cast<unsigned>(std::countr_zero(rest));
  }

 private:
  std::uint64_t bits_ = 0;
};

/// What an expression means: the readings of a local clock that it selects.
struct Pattern {
  /// A weekday comes at most five times in a month.
  static constexpr unsigned kMaxNth = 5;

  /// The member of `nthWeekdays` that stands for `weekday#nth`.
  static constexpr unsigned nthWeekday(unsigned weekday, unsigned nth) { return nth * 7 + weekday; }

  ValueSet seconds;
  ValueSet minutes;
  ValueSet hours;
  ValueSet months;

  ValueSet daysOfMonth;
  bool lastDayOfMonth = false;

  // Sunday is looked up as 0.
  ValueSet weekdays;
  ValueSet lastWeekdays;
  ValueSet nthWeekdays;

  /// A date must satisfy both day fields, not just either.
  bool needsBothDayFields = false;

  /// The job fires whenever the clock shows a match, not once for each matching time of day.
  bool followsRealTime = false;
};

}  // namespace rota::detail::cron
