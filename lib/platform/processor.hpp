#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "platform/config.hpp"

namespace rota::detail {

inline constexpr std::size_t cacheLine = 64;

/// Counts about three to the nanosecond, and is quicker to read than a clock. It may jump either
/// way as a thread changes cores, so it is only for guesses.
[[nodiscard]] inline std::uint64_t cycleCount() noexcept {
#if ROTA_LINUX && defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return 3 * static_cast<std::uint64_t>(now.count());
#endif
}

/// Burns a few tens of nanoseconds for each of `times`, without touching memory.
inline void relax(unsigned times) noexcept {
  constexpr std::uint64_t cyclesEach = 64;
#if ROTA_LINUX && defined(__x86_64__)
  // A pause takes from 10 to 140 cycles, by the processor, so counting them would not do.
  const std::uint64_t start = cycleCount();
  do {
    __builtin_ia32_pause();
  } while (cycleCount() - start < times * cyclesEach);
#elif ROTA_LINUX && defined(__aarch64__)
  constexpr std::uint64_t cyclesOfIsb = 32;
  for (std::uint64_t left = times * cyclesEach / cyclesOfIsb; left > 0; --left) {
    asm volatile("isb");
  }
#else
  for (std::uint64_t left = times * cyclesEach; left > 0; --left) {
    std::atomic_signal_fence(std::memory_order_seq_cst);  // Keeps the loop.
  }
#endif
}

}  // namespace rota::detail
