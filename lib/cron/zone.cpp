#include "cron/zone.hpp"

#include <stdexcept>
#include <string_view>
#include <utility>

#include <cctz/civil_time.h>

#include "core/text.hpp"

namespace rota::detail::cron {
namespace {

constexpr cctz::civil_second kEpoch(1970, 1, 1, 0, 0, 0);

// cctz opens whatever it is given, "/etc/x", "../x" and "file:x" included. With no dot, no colon
// and no leading slash, a name cannot lead out of the database's directory. The capital also keeps
// out what lies there without being a zone, such as the link "localtime".
bool looksLikeZoneName(std::string_view name) {
  constexpr std::string_view kAlphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+-_/";
  return !name.empty() && name.front() >= 'A' && name.front() <= 'Z' &&
         name.find("//") == std::string_view::npos &&
         name.find_first_not_of(kAlphabet) == std::string_view::npos;
}

}  // namespace

Zone::Zone(std::string name) : name_(std::move(name)) {
  if (!looksLikeZoneName(name_) || !cctz::load_time_zone(name_, &rules_)) {
    throw std::invalid_argument(
        "unknown time zone " + detail::quoted(name_) +
        "; allowed are \"UTC\" and the IANA names in the installed tzdata, in their exact letter "
        "case, such as \"Europe/Berlin\"");
  }
}

std::chrono::local_seconds Zone::readingAt(std::chrono::sys_seconds instant) const {
  return std::chrono::local_seconds{std::chrono::seconds{rules_.lookup(instant).cs - kEpoch}};
}

Occurrence Zone::find(std::chrono::local_seconds reading) const {
  using Lookup = cctz::time_zone::civil_lookup;
  const Lookup found = rules_.lookup(kEpoch + reading.time_since_epoch().count());
  if (found.kind == Lookup::SKIPPED) {
    return {Occurrence::Kind::skipped, found.trans, found.trans, found.trans};
  }
  return {found.kind == Lookup::REPEATED ? Occurrence::Kind::repeated : Occurrence::Kind::once,
          found.pre, found.post, found.trans};
}

}  // namespace rota::detail::cron
