#pragma once

#include <iostream>
#include <syncstream>

namespace server {

/// Writes one whole line on standard error, from any thread.
template <class... Parts>
void logLine(const Parts&... parts) {
  (std::osyncstream(std::cerr) << ... << parts) << '\n';
}

}  // namespace server
