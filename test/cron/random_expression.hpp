#pragma once

#include <array>
#include <cstddef>
#include <ctime>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace cron_test {

/// A field's text beside its meaning. The two are made together, so no parser is involved.
struct RandomField {
  std::string text;
  std::set<int> values;
  bool lastDay = false;
  std::set<int> lastWeekdays;
  std::set<std::pair<int, int>> nthWeekdays;

  [[nodiscard]] bool isStarred() const { return text[0] == '*' || text[0] == '?'; }
};

struct RandomExpression {
  std::string text;
  RandomField second, minute, hour, day, month, weekday;

  [[nodiscard]] bool followsRealTime() const { return minute.isStarred() || hour.isStarred(); }

  /// `local` is a clock reading, as seconds since 1970.
  [[nodiscard]] bool matchesDate(std::time_t local) const {
    constexpr std::time_t kDay = 86400;
    const std::tm date = fieldsOf(local);
    bool byWeekday = false;
    for (const int number : {date.tm_wday, date.tm_wday + 7}) {
      byWeekday = byWeekday || weekday.values.contains(number) ||
                  weekday.nthWeekdays.contains({number, (date.tm_mday - 1) / 7 + 1}) ||
                  (weekday.lastWeekdays.contains(number) &&
                   fieldsOf(local + 7 * kDay).tm_mon != date.tm_mon);
    }
    const bool byDay =
        day.values.contains(date.tm_mday) || (day.lastDay && fieldsOf(local + kDay).tm_mday == 1);
    return month.values.contains(date.tm_mon + 1) &&
           (day.isStarred() || weekday.isStarred() ? byDay && byWeekday : byDay || byWeekday);
  }

  [[nodiscard]] bool matchesMinute(std::time_t local) const {
    return minute.values.contains(static_cast<int>(local / 60 % 60)) &&
           hour.values.contains(static_cast<int>(local / 3600 % 24)) && matchesDate(local);
  }

  static std::tm fieldsOf(std::time_t local) {
    std::tm fields{};
    gmtime_r(&local, &fields);
    return fields;
  }
};

/// Makes expressions in every form of the dialect, untidily typed.
class ExpressionMaker {
 public:
  explicit ExpressionMaker(unsigned seed) : random_(seed) {}

  /// Not std::uniform_int_distribution, whose results differ between standard libraries.
  int between(int min, int max) {
    return min + static_cast<int>(random_() % static_cast<unsigned>(max - min + 1));
  }

  /// Each date field is a plain star in `starPercent` of the results.
  RandomExpression make(int starPercent) {
    RandomExpression result;
    result.text = chance(20) ? blank() : "";
    const auto add = [&](RandomField& field, const Shape& shape, bool plainStar) {
      field = plainStar ? star(shape) : list(shape);
      result.text += field.text + blank();
    };
    if (chance(20)) {
      add(result.second, kSixty, false);
    } else {
      result.second.values = {0};
    }
    add(result.minute, kSixty, false);
    add(result.hour, kHour, false);
    add(result.day, kDay, chance(starPercent));
    add(result.month, kMonth, chance(starPercent));
    add(result.weekday, kWeekday, chance(starPercent));
    return result;
  }

 private:
  struct Shape {
    int min;
    int max;
    std::string_view names;  // three letters each
  };

  static constexpr Shape kSixty{0, 59, ""};
  static constexpr Shape kHour{0, 23, ""};
  static constexpr Shape kDay{1, 31, ""};
  static constexpr Shape kMonth{1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"};
  static constexpr Shape kWeekday{0, 7, "sunmontuewedthufrisat"};

  bool chance(int percent) { return between(1, 100) <= percent; }

  std::string blank() {
    constexpr std::array kBlanks{" ", " ", "  ", "\t", "\u00A0", " \r\n"};
    return kBlanks.at(random_() % kBlanks.size());
  }

  std::string spell(const Shape& shape, int value) {
    const auto offset = static_cast<std::size_t>(value - shape.min) * 3;
    if (offset >= shape.names.size() || chance(50)) {
      return (chance(10) ? "0" : "") + std::to_string(value);
    }
    std::string name(shape.names.substr(offset, 3));
    for (char& letter : name) {
      letter = chance(50) ? letter : static_cast<char>(letter - 'a' + 'A');
    }
    return name;
  }

  static void addValues(RandomField& field, int first, int last, int step) {
    for (int value = first; value <= last; value += step) {
      field.values.insert(value);
    }
  }

  RandomField star(const Shape& shape) {
    RandomField field;
    field.text = (&shape == &kDay || &shape == &kWeekday) && chance(20) ? "?" : "*";
    addValues(field, shape.min, shape.max, 1);
    return field;
  }

  RandomField list(const Shape& shape) {
    RandomField field;
    addItem(field, shape);
    while (chance(40)) {
      field.text += ',';
      addItem(field, shape);
    }
    return field;
  }

  void addItem(RandomField& field, const Shape& shape) {
    const int value = between(shape.min, shape.max);
    if (&shape == &kDay && chance(15)) {
      field.text += 'L';
      field.lastDay = true;
    } else if (&shape == &kWeekday && chance(15)) {
      field.text += spell(shape, value) + 'L';
      field.lastWeekdays.insert(value);
    } else if (&shape == &kWeekday && chance(15)) {
      const int nth = between(1, 5);
      field.text += spell(shape, value) + '#' + std::to_string(nth);
      field.nthWeekdays.insert({value, nth});
    } else if (chance(25)) {
      field.text += spell(shape, value);
      field.values.insert(value);
    } else {
      addRange(field, shape, chance(30) ? shape.min : value);
    }
  }

  void addRange(RandomField& field, const Shape& shape, int first) {
    const int step = chance(50) ? 1 : between(2, shape.max + 2);
    int last = shape.max;
    if (chance(20)) {
      field.text += '*';
      first = shape.min;
    } else {
      field.text += spell(shape, first);
      if (step == 1 || chance(80)) {
        last = between(first, shape.max);
        field.text += '-' + spell(shape, last);
      }
    }
    if (step > 1) {
      field.text += '/' + std::to_string(step);
    }
    addValues(field, first, last, step);
  }

  std::mt19937 random_;
};

}  // namespace cron_test
