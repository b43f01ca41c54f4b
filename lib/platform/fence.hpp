#pragma once

// A pair of fences for "write mine, then read yours" between a hot path and a rare one. Together
// they act as two sequentially consistent fences, but the rare side pays for both: it has the
// kernel put a fence into every running thread of the process. Where that cannot be had, both are
// plain fences.
//
// Gain: with plain fences the two execute rows cost 1.2 and 1.3 times as much.

#include <atomic>

namespace rota::detail {

/// Turns true once, before any heavy fence has run without the kernel, or never.
extern std::atomic<bool> kernelFences;

inline void lightFence() noexcept {
  if (kernelFences.load(std::memory_order_relaxed)) [[likely]] {
    std::atomic_signal_fence(std::memory_order_seq_cst);
  } else {
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }
}

/// Takes microseconds.
void heavyFence() noexcept;

}  // namespace rota::detail
