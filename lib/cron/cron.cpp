#include <rota/cron.hpp>

#include <algorithm>
#include <cstddef>
#include <stdexcept>

#include "core/text.hpp"
#include "cron/blanks.hpp"
#include "cron/firing.hpp"
#include "cron/parser.hpp"
#include "cron/pattern.hpp"
#include "cron/zone.hpp"

namespace rota {
namespace {

constexpr std::size_t kMaxCharacters = 1024;
constexpr std::size_t kMaxBytesPerCharacter = 4;
constexpr std::size_t kExcerptBytes = 32;

bool startsUtf8Character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

bool isTooLong(std::string_view text) {
  return text.size() > kMaxCharacters * kMaxBytesPerCharacter ||
         static_cast<std::size_t>(std::ranges::count_if(text, startsUtf8Character)) >
             kMaxCharacters;
}

std::string_view excerpt(std::string_view longText) {
  std::size_t size = kExcerptBytes;
  while (size > 0 && !startsUtf8Character(longText[size])) {
    --size;
  }
  return longText.substr(0, size);
}

std::string tidy(std::string_view what, std::string_view text) {
  if (isTooLong(text)) {
    throw std::invalid_argument(std::string(what) + " starting " + detail::quoted(excerpt(text)) +
                                " is too long; allowed are at most " +
                                std::to_string(kMaxCharacters) + " characters");
  }
  return detail::cron::collapseBlanks(text);
}

}  // namespace

struct Cron::State {
  State(std::string_view expressionText, std::string_view zoneName)
      : expression(tidy("cron expression", expressionText)),
        pattern(detail::cron::parse(expression)),
        zone(tidy("time zone", zoneName)) {}

  std::string expression;
  detail::cron::Pattern pattern;
  detail::cron::Zone zone;
};

Cron::Cron(std::string_view expression, std::string_view zone)
    : state_(std::make_shared<const State>(expression, zone)) {}

std::optional<std::chrono::sys_seconds> Cron::next(std::chrono::sys_seconds after) const {
  return detail::cron::nextFiring(state_->pattern, state_->zone, after);
}

const std::string& Cron::expression() const noexcept {
  return state_->expression;
}

const std::string& Cron::zone() const noexcept {
  return state_->zone.name();
}

}  // namespace rota
