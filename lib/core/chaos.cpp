#include "core/chaos.hpp"

#ifdef ROTA_CHAOS

#include <atomic>
#include <chrono>
#include <random>
#include <thread>

namespace rota::detail {
namespace {

// Relaxed, so that the disturbance adds no ordering that could hide a race from a sanitizer.
std::atomic<std::uint32_t> nextSeed{1};
std::atomic<std::uint32_t> currentRarity{256};

}  // namespace

void setChaos(std::uint32_t seed, std::uint32_t rarity) noexcept {
  nextSeed.store(seed, std::memory_order_relaxed);
  currentRarity.store(rarity, std::memory_order_relaxed);
}

void chaos() noexcept {
  thread_local std::minstd_rand random(nextSeed.fetch_add(1, std::memory_order_relaxed) *
                                       2654435761UL);
  const std::uint32_t rarity = currentRarity.load(std::memory_order_relaxed);
  if (rarity == 0 || random() % rarity != 0) {
    return;
  }
  if (random() % 4 == 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 200));
  } else {
    std::this_thread::yield();
  }
}

}  // namespace rota::detail

#endif
