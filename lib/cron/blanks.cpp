#include "cron/blanks.hpp"

#include <array>
#include <cstddef>

namespace rota::detail::cron {
namespace {

// Beyond ASCII: what web pages and editors slip into pasted text, in UTF-8.
constexpr auto kBlanks = std::to_array<std::string_view>({
    " ", "\t", "\n", "\v", "\f", "\r",
    "\xC2\xA0",      // no-break space
    "\xE2\x80\x82",  // en space
    "\xE2\x80\x83",  // em space
    "\xE2\x80\x87",  // figure space
    "\xE2\x80\x89",  // thin space
    "\xE2\x80\xAF",  // narrow no-break space
    "\xE3\x80\x80",  // ideographic space
    "\xEF\xBB\xBF",  // byte order mark
});

std::size_t leadingBlankSize(std::string_view text) {
  for (const std::string_view blank : kBlanks) {
    if (text.starts_with(blank)) {
      return blank.size();
    }
  }
  return 0;
}

}  // namespace

std::string collapseBlanks(std::string_view text) {
  std::string result;
  bool spaceOwed = false;
  while (!text.empty()) {
    if (const std::size_t size = leadingBlankSize(text); size > 0) {
      spaceOwed = !result.empty();
      text.remove_prefix(size);
      continue;
    }
    if (spaceOwed) {
      result += ' ';
      spaceOwed = false;
    }
    result += text.front();
    text.remove_prefix(1);
  }
  return result;
}

}  // namespace rota::detail::cron
