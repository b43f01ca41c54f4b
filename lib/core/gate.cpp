#include "core/gate.hpp"

#include <bit>
#include <utility>

#include "platform/thread_exit.hpp"

namespace rota::detail {

constinit thread_local unsigned Gate::ownLane = noLane;
constinit std::atomic<std::uint32_t> Gate::leased{0};

void Gate::leaseLane() noexcept {
  // Whatever the thread does after this, it does in the shared lane.
  static constinit thread_local ExitAction giveBack{[](ExitAction& /*self*/) noexcept {
    leased.fetch_and(~(1U << std::exchange(ownLane, sharedLane)));
  }};
  std::uint32_t seen = leased.load();
  do {
    ownLane = static_cast<unsigned>(std::countr_one(seen));
  } while (ownLane != sharedLane && !leased.compare_exchange_weak(seen, seen | 1U << ownLane));
  if (ownLane != sharedLane && !atThreadExit(giveBack)) {
    giveBack.run(giveBack);
  }
}

}  // namespace rota::detail
