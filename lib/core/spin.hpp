#pragma once

#include <rota/core/detail/cache.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <thread>

namespace rota::detail {

/// Burns a few tens of nanoseconds for each of `times`, without touching memory.
inline void relax(unsigned times) noexcept {
#if defined(__x86_64__) || defined(__i386__)
  // A pause takes from 10 to 140 cycles, by the processor, so counting them would not do.
  constexpr std::uint64_t cyclesEach = 64;
  const std::uint64_t start = __builtin_ia32_rdtsc();
  do {
    __builtin_ia32_pause();
  } while (__builtin_ia32_rdtsc() - start < times * cyclesEach);
#elif defined(__aarch64__)
  for (unsigned i = 0; i < times; ++i) {
    asm volatile("isb");
  }
#endif
}

/// False on one CPU, where whoever is awaited cannot run while we spin.
bool spinningCanPay() noexcept;

/// Polls for a while before its thread goes to sleep, for as long as that has been paying.
///
/// A sleep and a wake-up cost tens of microseconds, so the spin must outlast them: two threads that
/// answer each other could otherwise never leave the slow rhythm of waking each other. A spin that
/// long would be most of the CPU of a lightly loaded pool, so each one that fails doubles the
/// number of waits that go without. It counts rounds, and asks no clock the time.
class Spinner {
 public:
  template <class Predicate>
  bool until(const Predicate& found) {
    if (skips_ > 0) {
      --skips_;
      return false;
    }
    if (!spinningCanPay()) {
      return false;
    }
    for (unsigned round = 1; round <= rounds; ++round) {
      relax(pausesPerRound);
      if (found()) {
        penalty_ /= 2;
        return true;
      }
      if (round % roundsPerYield == 0) {
        std::this_thread::yield();  // Whoever is awaited may be waiting for this very core.
      }
    }
    skips_ = penalty_;
    penalty_ = std::min(2 * penalty_ + 1, mostSkips);
    return false;
  }

 private:
  // Each poll takes a cache line from the thread that is about to write it, so polls are spaced
  // widely enough for a busy producer to finish a batch in between.
  static constexpr unsigned pausesPerRound = 16;
  static constexpr unsigned rounds = 128;
  static constexpr unsigned roundsPerYield = 4;
  static constexpr unsigned mostSkips = 127;

  unsigned skips_ = 0;
  unsigned penalty_ = 0;
};

/// Steps aside for a thread that is a few instructions from done. Even the first step is long, so
/// that the winner of a race keeps the cache line for a run of operations.
class Backoff {
 public:
  void wait() noexcept;

 private:
  unsigned steps_ = 0;
};

/// A lock for sections of a few instructions. It costs one locked instruction where a mutex costs
/// two, since nobody sleeps on it and so letting go wakes nobody.
class BriefMutex {
 public:
  void lock() noexcept {
    for (Backoff backoff; held_.exchange(true, std::memory_order_acquire);) {
      do {
        backoff.wait();
      } while (held_.load(std::memory_order_relaxed));
    }
  }
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};  // The release in unlock() pairs with the acquire in lock().
};

}  // namespace rota::detail
