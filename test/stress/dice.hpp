#pragma once

#include <chrono>
#include <cstdint>
#include <random>
#include <thread>

namespace rota::stress {

/// One thread's share of a round's randomness. A seed gives the same rolls on every platform.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  /// Both ends are included.
  int between(int least, int most) {
    return least + static_cast<int>(engine_() % static_cast<std::uint32_t>(most - least + 1));
  }
  bool oneIn(int odds) { return between(1, odds) == 1; }
  std::chrono::microseconds microsUpTo(int most) {
    return std::chrono::microseconds(between(1, most));
  }

  /// Dice for another thread.
  Dice split() { return Dice(static_cast<std::uint32_t>(engine_())); }

  /// Shifts this thread against the others: not at all, by a yield, or by a short sleep.
  void dawdle() {
    if (oneIn(4)) {
      std::this_thread::sleep_for(microsUpTo(200));
    } else if (oneIn(2)) {
      std::this_thread::yield();
    }
  }

 private:
  std::mt19937 engine_;
};

}  // namespace rota::stress
