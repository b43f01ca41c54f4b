#pragma once

#include <rota/fork/detail/call.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "platform/processor.hpp"

namespace rota::detail {

/// How many elements one thread of a loop takes at a time: one while they are slow, so that others
/// can take the next, and many while they are quick, so that dealing costs next to nothing.
///
/// Gain: timed by `steady_clock`, the small loop costs 1.2 times as much.
class Pace {
 public:
  /// Quick elements may be followed by slow ones, so no block is over half of one thread's share,
  /// unless many threads make that too short to be worth dealing.
  [[nodiscard]] static Position longestBlock(Position size, std::size_t threads) noexcept {
    constexpr Position longestEver = 524'288;
    const Position worthDealing = std::clamp<Position>(size / 8, 1, 128);
    return std::clamp<Position>(size / threads / 2, worthDealing, longestEver);
  }

  explicit Pace(Position longest) noexcept
      : longest_(longest), lastLook_(longest > 1 ? cycleCount() : 0) {}

  [[nodiscard]] Position blockSize() const noexcept { return std::min(untilNextLook_, longest_); }

  void count(Block done) noexcept {
    sinceLastLook_ += done.size();
    if (longest_ > 1 && sinceLastLook_ >= untilNextLook_) {
      look();
    }
  }

 private:
  // In cycles. Shorter blocks slow a loop that streams through memory, and longer ones leave
  // threads idle at the end of a brief loop.
  static constexpr std::uint64_t spell = 150'000;
  static constexpr std::uint64_t mostGrowth = 32;

  void look() noexcept {
    const std::uint64_t now = cycleCount();
    const Position fitting = sinceLastLook_ * spell / std::max(now - lastLook_, spell / mostGrowth);
    untilNextLook_ = std::max<Position>(fitting, 1);
    sinceLastLook_ = 0;
    lastLook_ = now;
  }

  const Position longest_;
  std::uint64_t lastLook_;
  Position untilNextLook_ = 1;
  Position sinceLastLook_ = 0;
};

}  // namespace rota::detail
