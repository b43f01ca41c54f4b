#include "cron/parser.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "cron/calendar.hpp"

namespace rota::detail::cron {
namespace {

struct Field {
  std::string_view name;
  unsigned min;
  unsigned max;
  std::string_view allowed;
  std::span<const std::string_view> valueNames = {};  // of min, min + 1, ...
};

constexpr auto kMonthNames = std::to_array<std::string_view>(
    {"JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"});
constexpr auto kWeekdayNames =
    std::to_array<std::string_view>({"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"});

constexpr Field kSecond{"second", 0, 59, "0-59"};
constexpr Field kMinute{"minute", 0, 59, "0-59"};
constexpr Field kHour{"hour", 0, 23, "0-23"};
constexpr Field kDayOfMonth{"day of month", 1, 31, "1-31, L, a lone ?"};
constexpr Field kMonth{"month", 1, 12, "1-12, JAN-DEC", kMonthNames};
constexpr Field kDayOfWeek{"day of week", 0, 7, "0-7, SUN-SAT, dayL, day#n, a lone ?",
                           kWeekdayNames};

// A step may overshoot its range, as in Debian's cron. The limit only keeps out nonsense.
constexpr unsigned kMaxStep = 999;

struct Macro {
  std::string_view name;
  std::string_view meaning;
};

constexpr auto kMacros = std::to_array<Macro>({
    {"@hourly", "0 * * * *"},
    {"@daily", "0 0 * * *"},
    {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},
    {"@monthly", "0 0 1 * *"},
    {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
});

// Not std::toupper: an expression must mean the same in every locale.
char upper(char c) {
  return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

bool equalIgnoringCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, upper, upper);
}

struct Halves {
  std::string_view before;
  std::optional<std::string_view> after;  // nothing if there was no separator
};

Halves cut(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) {
    return {text, std::nullopt};
  }
  return {text.substr(0, at), text.substr(at + 1)};
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::optional rest = text; rest;) {
    const Halves halves = cut(*rest, separator);
    parts.push_back(halves.before);
    rest = halves.after;
  }
  return parts;
}

std::optional<unsigned> numberIn(std::string_view text, unsigned min, unsigned max) {
  unsigned number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || stop != text.data() + text.size() || number < min || number > max) {
    return std::nullopt;
  }
  return number;
}

[[noreturn]] void refuse(std::string_view expression, const std::string& reason) {
  throw std::invalid_argument("cron expression " + detail::quoted(expression) + ": " + reason);
}

/// The values `first`, `first + step`, ... up to `last`.
struct Range {
  unsigned first;
  unsigned last;
  unsigned step;
};

/// One field of an expression: the syntax that all fields share, and the wording of its errors.
class FieldReader {
 public:
  FieldReader(const Field& field, std::string_view text, std::string_view expression)
      : field_(field), text_(text), expression_(expression) {}

  [[nodiscard]] bool startsWithStar() const { return spelledOut().starts_with('*'); }

  [[nodiscard]] std::vector<std::string_view> items() const { return split(spelledOut(), ','); }

  [[nodiscard]] std::string describe() const {
    return std::string(field_.name) + " field " + detail::quoted(text_);
  }

  [[nodiscard]] unsigned value(std::string_view text) const {
    if (const auto number = numberIn(text, field_.min, field_.max)) {
      return *number;
    }
    for (unsigned i = 0; i < field_.valueNames.size(); ++i) {
      if (equalIgnoringCase(text, field_.valueNames[i])) {
        return field_.min + i;
      }
    }
    fail(text.empty() ? "a value is missing" : detail::quoted(text) + " is not a valid value");
  }

  [[nodiscard]] unsigned count(std::string_view what, std::string_view text, unsigned max) const {
    if (const auto number = numberIn(text, 1, max)) {
      return *number;
    }
    fail(std::string(what) + " " + detail::quoted(text) + " is not a number from 1 to " +
         std::to_string(max));
  }

  [[nodiscard]] Range range(std::string_view item) const {
    const auto [bounds, stepText] = cut(item, '/');
    const unsigned step = stepText ? count("the step", *stepText, kMaxStep) : 1;
    if (bounds == "*") {
      return {field_.min, field_.max, step};
    }
    const auto [firstText, lastText] = cut(bounds, '-');
    const unsigned first = value(firstText);
    if (!lastText) {
      return {first, stepText ? field_.max : first, step};
    }
    unsigned last = value(*lastText);
    if (is(kDayOfWeek) && first > 0 && last == 0) {
      last = 7;  // SAT-SUN ends on the Sunday that follows
    }
    if (first > last) {
      fail("the range " + detail::quoted(bounds) + " runs backwards");
    }
    return {first, last, step};
  }

 private:
  [[nodiscard]] bool is(const Field& field) const { return &field_ == &field; }

  [[nodiscard]] std::string_view spelledOut() const {
    return text_ == "?" && (is(kDayOfMonth) || is(kDayOfWeek)) ? "*" : text_;
  }

  [[noreturn]] void fail(const std::string& problem) const {
    refuse(expression_, "in the " + describe() + ", " + problem + "; allowed are " +
                            std::string(field_.allowed) + ", *, a-b, a-b/step, */step and lists");
  }

  const Field& field_;
  std::string_view text_;
  std::string_view expression_;
};

void addRange(const Range& range, ValueSet& values) {
  for (unsigned value = range.first; value <= range.last; value += range.step) {
    values.add(value);
  }
}

ValueSet readValues(const FieldReader& field) {
  ValueSet values;
  for (const std::string_view item : field.items()) {
    addRange(field.range(item), values);
  }
  return values;
}

void readDaysOfMonth(const FieldReader& field, Pattern& pattern) {
  for (const std::string_view item : field.items()) {
    if (equalIgnoringCase(item, "L")) {
      pattern.lastDayOfMonth = true;
    } else {
      addRange(field.range(item), pattern.daysOfMonth);
    }
  }
}

void readDaysOfWeek(const FieldReader& field, Pattern& pattern) {
  for (const std::string_view item : field.items()) {
    if (const auto [day, nthText] = cut(item, '#'); nthText) {
      const unsigned weekday = field.value(day) % 7;
      const unsigned nth = field.count("the occurrence", *nthText, Pattern::kMaxNth);
      pattern.nthWeekdays.add(Pattern::nthWeekday(weekday, nth));
    } else if (item.size() > 1 && upper(item.back()) == 'L') {
      pattern.lastWeekdays.add(field.value(item.substr(0, item.size() - 1)) % 7);
    } else {
      addRange(field.range(item), pattern.weekdays);
    }
  }
  if (pattern.weekdays.contains(7)) {
    pattern.weekdays.add(0);
  }
}

std::string_view expandMacro(std::string_view expression) {
  std::string allowed;
  for (const Macro& macro : kMacros) {
    if (equalIgnoringCase(expression, macro.name)) {
      return macro.meaning;
    }
    allowed.append(allowed.empty() ? "" : ", ").append(macro.name);
  }
  refuse(expression, "unknown macro; allowed are " + allowed);
}

/// The texts of the six fields, from seconds to day of week.
std::vector<std::string_view> splitFields(std::string_view expression) {
  auto fields = split(expression.starts_with('@') ? expandMacro(expression) : expression, ' ');
  if (fields.size() == 5) {
    fields.insert(fields.begin(), "0");
  }
  if (fields.size() != 6) {
    refuse(expression,
           "expected 5 fields (minute, hour, day of month, month, day of week), 6 with seconds "
           "first, or a macro such as @daily; found " +
               std::to_string(expression.empty() ? 0 : fields.size()));
  }
  return fields;
}

}  // namespace

Pattern parse(std::string_view expression) {
  const auto fields = splitFields(expression);
  const FieldReader second(kSecond, fields[0], expression);
  const FieldReader minute(kMinute, fields[1], expression);
  const FieldReader hour(kHour, fields[2], expression);
  const FieldReader dayOfMonth(kDayOfMonth, fields[3], expression);
  const FieldReader month(kMonth, fields[4], expression);
  const FieldReader dayOfWeek(kDayOfWeek, fields[5], expression);

  Pattern pattern;
  pattern.seconds = readValues(second);
  pattern.minutes = readValues(minute);
  pattern.hours = readValues(hour);
  readDaysOfMonth(dayOfMonth, pattern);
  pattern.months = readValues(month);
  readDaysOfWeek(dayOfWeek, pattern);
  pattern.needsBothDayFields = dayOfMonth.startsWithStar() || dayOfWeek.startsWithStar();
  pattern.followsRealTime = minute.startsWithStar() || hour.startsWithStar();

  if (!matchesSomeDate(pattern)) {
    refuse(expression, "this date can never occur: no day of any year fits the " +
                           dayOfMonth.describe() + ", the " + month.describe() + " and the " +
                           dayOfWeek.describe());
  }
  return pattern;
}

}  // namespace rota::detail::cron
