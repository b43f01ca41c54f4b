#pragma once

#include <string>
#include <string_view>

namespace rota::detail::cron {

/// `text` with each run of blanks turned into one space, and none left at either end.
std::string collapseBlanks(std::string_view text);

}  // namespace rota::detail::cron
