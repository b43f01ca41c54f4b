#include "cron/yearly_rule.hpp"

#include <charconv>
#include <cstddef>
#include <stdexcept>
#include <utility>

#include "core/text.hpp"

namespace rota::detail::cron {

/// Takes the parts of a rule off the front of its text.
class YearlyRule::Reader {
 public:
  explicit Reader(std::string_view text) : whole_(text), rest_(text) {}

  bool skip(char mark) {
    const bool found = rest_.starts_with(mark);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  /// "WET" or "<-02>".
  void skipName() {
    const bool bracketed = skip('<');
    const std::size_t size = bracketed ? rest_.find('>') : rest_.find_first_of("0123456789+-,");
    require(size != 0 && size != std::string_view::npos);
    rest_.remove_prefix(bracketed ? size + 1 : size);
  }

  /// "2", "-1" or "+2:45:30".
  std::chrono::seconds time() {
    const bool negative = !skip('+') && skip('-');
    std::chrono::seconds total = std::chrono::hours{number(0, 167)};
    if (skip(':')) {
      total += std::chrono::minutes{number(0, 59)};
      total += std::chrono::seconds{skip(':') ? number(0, 59) : 0};
    }
    return negative ? -total : total;
  }

  Change change() {
    Change result;
    if (skip('M')) {
      result.month = number(1, 12);
      require(skip('.'));
      result.week = number(1, 5);
      require(skip('.'));
      result.day = number(0, 6);
    } else if (skip('J')) {
      result = {.form = Change::Form::dayWithoutLeap, .day = number(1, 365)};
    } else {
      result = {.form = Change::Form::dayFromZero, .day = number(0, 365)};
    }
    if (skip('/')) {
      result.time = time();
    }
    return result;
  }

  [[nodiscard]] bool done() const { return rest_.empty(); }

  void require(bool holds) const {
    if (!holds) {
      throw std::invalid_argument("its file ends in " + detail::quoted(whole_) +
                                  ", which is not a POSIX rule for daylight saving");
    }
  }

 private:
  unsigned number(unsigned least, unsigned most) {
    unsigned value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    require(error == std::errc() && value >= least && value <= most);
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  std::string_view whole_;
  std::string_view rest_;
};

YearlyRule::YearlyRule(std::string_view text) {
  Reader reader(text);
  reader.skipName();
  standard_ = -reader.time();  // POSIX counts westwards.
  reader.skipName();
  if (reader.skip(',')) {
    daylight_ = standard_ + std::chrono::hours{1};
  } else {
    daylight_ = -reader.time();
    reader.require(reader.skip(','));
  }
  start_ = reader.change();
  reader.require(reader.skip(','));
  end_ = reader.change();
  reader.require(reader.done());
}

std::chrono::sys_days YearlyRule::Change::dateIn(std::chrono::year year) const {
  using namespace std::chrono;
  if (form == Form::weekday) {
    const year_month in = year / std::chrono::month{month};
    return week == 5 ? sys_days{in / weekday{day}[last]} : sys_days{in / weekday{day}[week]};
  }
  const bool fromOne = form == Form::dayWithoutLeap && (!year.is_leap() || day < 60);
  return sys_days{year / January / 1} + days{fromOne ? day - 1 : day};
}

YearlyRule::Season YearlyRule::seasonAt(std::chrono::sys_seconds instant) const {
  using namespace std::chrono;
  // A change may lie this far outside its own year: a week by its time, and a day by its offset.
  constexpr days kStray{9};
  const sys_days today = floor<days>(instant);
  const year lastYear = year_month_day{today + kStray}.year();
  Season season{.since = sys_seconds::min(), .offset = standard_};
  for (year each = year_month_day{today - kStray}.year() - years{1}; each <= lastYear; ++each) {
    for (const Season& next : {Season{start_.dateIn(each) + start_.time - standard_, daylight_},
                               Season{end_.dateIn(each) + end_.time - daylight_, standard_}}) {
      if (next.since >= season.since && next.since <= instant) {
        season = next;
      }
    }
  }
  return season;
}

}  // namespace rota::detail::cron
