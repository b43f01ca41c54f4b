#pragma once

// Each locked instruction waits out the cache misses before it, so the hardware alone fetches too
// late. The default queue asks for the slots ahead of its tail, and a future for its state.
//
// Gain: no one use buys a tenth, but without them all the timers row costs 1.15 times as much.

#include <cstddef>

#include "platform/config.hpp"
#include "platform/processor.hpp"

namespace rota::detail {

/// Any address will do: it never faults.
inline void prefetchForWriting([[maybe_unused]] const void* start,
                               [[maybe_unused]] std::size_t bytes = cacheLine) noexcept {
#if ROTA_LINUX
  for (std::size_t offset = 0; offset < bytes; offset += cacheLine) {
    const char* const line = static_cast<const char*>(start) + offset;
#ifdef __x86_64__
    asm volatile("prefetchw (%0)" : : "r"(line));  // The builtin would fetch it for reading.
#else
    __builtin_prefetch(line, 1);
#endif
  }
#endif
}

}  // namespace rota::detail
