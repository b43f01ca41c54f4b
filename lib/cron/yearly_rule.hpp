#pragma once

#include <chrono>
#include <string_view>

namespace rota::detail::cron {

/// When a zone's clocks change each year, in the notation of POSIX's TZ variable as zone files use
/// it: "WET0WEST,M3.5.0/1,M10.5.0".
class YearlyRule {
 public:
  /// Throws `std::invalid_argument` unless `text` is a whole rule with daylight saving.
  explicit YearlyRule(std::string_view text);

  /// The time from one change to the next.
  struct Season {
    std::chrono::sys_seconds since;
    std::chrono::seconds offset;  ///< Ahead of UTC.
  };

  [[nodiscard]] Season seasonAt(std::chrono::sys_seconds instant) const;

 private:
  class Reader;

  struct Change {
    enum class Form { weekday, dayWithoutLeap, dayFromZero };  // "M3.5.0", "J60" and "59".

    [[nodiscard]] std::chrono::sys_days dateIn(std::chrono::year year) const;

    Form form = Form::weekday;
    unsigned month = 0;
    unsigned week = 0;  // 5 is the last.
    unsigned day = 0;
    std::chrono::seconds time = std::chrono::hours{2};  // On the clocks as they were before.
  };

  std::chrono::seconds standard_{};
  std::chrono::seconds daylight_{};
  Change start_;
  Change end_;
};

}  // namespace rota::detail::cron
