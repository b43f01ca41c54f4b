#include "core/spin.hpp"

#include <chrono>
#include <thread>

#include "platform/thread_traits.hpp"

namespace rota::detail {

bool spinningCanPay() noexcept {
  static const bool several = ThreadTraits::ofProcess().processors() > 1;
  return several;
}

namespace {

// At load, so that no fork() finds it half made.
[[maybe_unused]] const bool spinningPaidAtLoad = spinningCanPay();

}  // namespace

void Backoff::wait() noexcept {
  constexpr unsigned firstPauses = 32;
  constexpr unsigned spins = 4;
  if (steps_ < spins && spinningCanPay()) {
    relax(firstPauses << steps_++);
  } else {
    std::this_thread::sleep_for(nap_);
  }
}

}  // namespace rota::detail
