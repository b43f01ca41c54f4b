#include "core/spin.hpp"

#include <chrono>

#include "core/processors.hpp"

namespace rota::detail {

bool spinningCanPay() noexcept {
  static const bool several = processorsInAffinityMask() > 1;
  return several;
}

void Backoff::wait() noexcept {
  constexpr unsigned firstPauses = 32;
  constexpr unsigned spins = 4;
  constexpr unsigned yields = 256;
  if (steps_ < spins && spinningCanPay()) {
    relax(firstPauses << steps_);
  } else if (steps_ < spins + yields) {
    std::this_thread::yield();  // The other thread has lost its core,
  } else {
    std::this_thread::sleep_for(std::chrono::microseconds(50));  // perhaps to our higher priority.
    return;
  }
  ++steps_;
}

}  // namespace rota::detail
