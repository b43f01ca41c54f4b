#include "cron/calendar.hpp"

#include <algorithm>

namespace rota::detail::cron {
namespace {

using namespace std::chrono;

bool matchesDayFields(const Pattern& pattern, unsigned dayOfMonth, unsigned dayOfWeek,
                      unsigned monthLength) {
  const bool byDate = pattern.daysOfMonth.contains(dayOfMonth) ||
                      (pattern.lastDayOfMonth && dayOfMonth == monthLength);
  const bool byWeekday =
      pattern.weekdays.contains(dayOfWeek) ||
      pattern.nthWeekdays.contains(Pattern::nthWeekday(dayOfWeek, (dayOfMonth + 6) / 7)) ||
      (pattern.lastWeekdays.contains(dayOfWeek) && dayOfMonth + 7 > monthLength);
  return pattern.needsBothDayFields ? byDate && byWeekday : byDate || byWeekday;
}

std::optional<local_days> firstDate(const Pattern& pattern, local_days from, local_days until) {
  for (local_days candidate = from; candidate <= until; candidate += days{1}) {
    const year_month_day date{candidate};
    const year_month_day_last monthEnd = date.year() / date.month() / last;
    if (!pattern.months.contains(unsigned{date.month()})) {
      candidate = local_days{monthEnd};
    } else if (matchesDayFields(pattern, unsigned{date.day()}, weekday{candidate}.c_encoding(),
                                unsigned{monthEnd.day()})) {
      return candidate;
    }
  }
  return std::nullopt;
}

/// The first matching time of day at or after `from`; both count from midnight.
std::optional<seconds> firstTime(const Pattern& pattern, seconds from) {
  const hh_mm_ss start{from};
  auto hour = static_cast<unsigned>(start.hours().count());
  auto minute = static_cast<unsigned>(start.minutes().count());
  auto second = static_cast<unsigned>(start.seconds().count());

  for (; hour < 24; ++hour, minute = second = 0) {
    if (!pattern.hours.contains(hour)) {
      continue;
    }
    for (; minute < 60; ++minute, second = 0) {
      if (!pattern.minutes.contains(minute)) {
        continue;
      }
      if (const auto match = pattern.seconds.firstFrom(second)) {
        return hours{hour} + minutes{minute} + seconds{*match};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<local_seconds> firstMatch(const Pattern& pattern, local_seconds from) {
  from = std::max<local_seconds>(from, kFirstDay);
  while (const auto date = firstDate(pattern, floor<days>(from), kLastDay)) {
    if (const auto time = firstTime(pattern, std::max(from - *date, seconds::zero()))) {
      return *date + *time;
    }
    from = *date + days{1};
  }
  return std::nullopt;
}

bool matchesSomeDate(const Pattern& pattern) {
  // These 28 years hold all 14 kinds: common or leap, starting on each day of the week.
  return firstDate(pattern, local_days{2001y / 1 / 1}, local_days{2028y / 12 / 31}).has_value();
}

}  // namespace rota::detail::cron
