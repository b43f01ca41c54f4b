#include "prometheus/labels.hpp"

#include <boost/locale/utf.hpp>

namespace rota::detail {
namespace {

std::string asUtf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string result;
  while (!text.empty()) {
    const char* end = text.data();
    const utf::code_point point = utf::utf_traits<char>::decode(end, text.data() + text.size());
    const bool valid = point != utf::illegal && point != utf::incomplete;
    const auto length = valid ? static_cast<std::size_t>(end - text.data()) : 1;
    result += valid ? text.substr(0, length) : "\xEF\xBF\xBD";
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace

std::string DistinctLabels::take(std::string_view name) {
  const std::string stem = name.empty() ? "unnamed" : asUtf8(name);
  std::string label = stem;
  while (!taken_.emplace(label, 1).second) {
    label = stem + '#' + std::to_string(++taken_[stem]);
  }
  return label;
}

}  // namespace rota::detail
