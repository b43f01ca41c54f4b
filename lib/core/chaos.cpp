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
std::atomic<std::uint32_t> currentRarity{usualRarity};

std::uint32_t roll(std::uint32_t sides) noexcept {
  thread_local std::minstd_rand random(nextSeed.fetch_add(1, std::memory_order_relaxed) *
                                       2654435761UL);
  return static_cast<std::uint32_t>(random() % sides);
}

}  // namespace

void setChaos(std::uint32_t seed, std::uint32_t rarity) noexcept {
  nextSeed.store(seed, std::memory_order_relaxed);
  currentRarity.store(rarity, std::memory_order_relaxed);
}

bool whim() noexcept {
  const std::uint32_t rarity = currentRarity.load(std::memory_order_relaxed);
  return rarity != 0 && rarity < usualRarity && roll(rarity) == 0;
}

void chaos() noexcept {
  const std::uint32_t rarity = currentRarity.load(std::memory_order_relaxed);
  if (rarity == 0 || roll(rarity) != 0) {
    return;
  }
  if (roll(4) == 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(roll(200)));
  } else {
    std::this_thread::yield();
  }
}

}  // namespace rota::detail

#endif
