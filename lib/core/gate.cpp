#include "core/gate.hpp"

#include <bit>
#include <cstdint>
#include <utility>

#include "core/scope_exit.hpp"

namespace rota::detail {

void Gate::leaseLane() noexcept {
  // A bit for each lane that has an owner. It orders one owner's stores before the next one's.
  static constinit std::atomic<std::uint32_t> leased{0};
  std::uint32_t seen = leased.load();
  do {
    ownLane = static_cast<unsigned>(std::countr_one(seen));
  } while (ownLane != sharedLane && !leased.compare_exchange_weak(seen, seen | 1U << ownLane));
  if (ownLane != sharedLane) {
    // Destructors that run after this one, those of statics included, use the shared lane.
    thread_local const ScopeExit giveBack(
        [] { leased.fetch_and(~(1U << std::exchange(ownLane, sharedLane))); });
  }
}

}  // namespace rota::detail
