#pragma once

#include <cstddef>

namespace rota::detail {

inline constexpr std::size_t cacheLine = 64;

/// Asks for lines that are in memory or with another core, all at once instead of one miss after
/// another.
inline void prefetchForWriting(const void* start, std::size_t bytes = cacheLine) noexcept {
  for (std::size_t offset = 0; offset < bytes; offset += cacheLine) {
    const char* const line = static_cast<const char*>(start) + offset;
#if defined(__x86_64__)
    asm volatile("prefetchw (%0)" : : "r"(line));  // The builtin would fetch it for reading.
#else
    __builtin_prefetch(line, 1);
#endif
  }
}

}  // namespace rota::detail
