#pragma once

#include <string_view>

#include "cron/pattern.hpp"

namespace rota::detail::cron {

/// Reads an expression that has been through `collapseBlanks`. The result matches some date.
///
/// Throws `std::invalid_argument`.
Pattern parse(std::string_view expression);

}  // namespace rota::detail::cron
