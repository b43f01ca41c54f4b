#pragma once

#include <chrono>
#include <string>

#include "cron/yearly_rule.hpp"

namespace rota::detail::cron {

/// The rule that takes over where a zone file's list of changes ends.
///
/// cctz 2.3 takes that rule's offsets from the last two changes in the list. That suits a "fat"
/// file, whose list runs to 2037, but a "slim" one may end on a change from other offsets.
struct ZoneTail {
  std::chrono::sys_seconds from;
  YearlyRule rule;
};

/// Null if the zone has no file, or no more daylight saving. Like cctz, it reads a file once and
/// keeps the result for ever. Throws `std::invalid_argument` if the rule is malformed.
const ZoneTail* tailOfZone(const std::string& name);

}  // namespace rota::detail::cron
