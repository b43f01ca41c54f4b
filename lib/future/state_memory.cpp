#include <rota/future/detail/state_memory.hpp>

#include <rota/future/detail/state.hpp>

#include <algorithm>
#include <array>

#include "future/slab_depot.hpp"
#include "platform/config.hpp"
#include "platform/prefetch.hpp"
#include "platform/thread_exit.hpp"

namespace rota::detail {
namespace {

/// Trivially destructible, so that it still works while its thread or the process is ending.
struct ThreadMemory : ExitAction {
  enum class Life : std::uint8_t { unused, keeping, ended };

  constexpr ThreadMemory() noexcept : ExitAction{&end} {}

  static void end(ExitAction& action) noexcept {
    auto& self = static_cast<ThreadMemory&>(action);
    self.life = Life::ended;
    std::ranges::for_each(self.atHand, &returnToDepot);
  }

  /// Sees to it that the blocks at hand are not lost with the thread.
  void secure() noexcept {
    if (life == Life::keeping) [[likely]] {
      return;
    }
    if (life == Life::unused && atThreadExit(*this)) {
      life = Life::keeping;
    } else {
      end(*this);
    }
  }

  std::size_t outstanding = 0;  // States made here, less those that died here.
  Life life = Life::unused;
  // For each size, blocks of one slab, so that the thread seldom takes the depot's lock and yet
  // never keeps more than that slab in use.
  std::array<BlockList, sizeClasses> atHand{};
};

constinit thread_local ThreadMemory threadMemory;

}  // namespace

void prefetchState(const BoostStateBase* state) noexcept {
  if (state != nullptr) {
    prefetchForWriting(state, sizeof(State<void>));
  }
}

bool countNewState() noexcept {
  constexpr std::size_t many = 128;
  // AddressSanitizer could not see into a slab.
  return !ROTA_ADDRESS_SANITIZER && ++threadMemory.outstanding > many;
}

void countDeadState() noexcept {
  threadMemory.outstanding -= std::min<std::size_t>(threadMemory.outstanding, 1);
}

void* takeSlabBlock(std::size_t bytes) {
  BlockList& blocks = threadMemory.atHand[sizeClassOf(bytes)];
  if (blocks.empty()) {
    blocks = takeFromDepot(sizeClassOf(bytes));
  }
  void* const block = blocks.pop();
  if (!blocks.empty()) {
    prefetchForWriting(blocks.front(), bytes);
  }
  threadMemory.secure();
  return block;
}

void returnSlabBlock(void* block, std::size_t bytes) noexcept {
  BlockList& blocks = threadMemory.atHand[sizeClassOf(bytes)];
  if (!blocks.empty() && !inOneSlab(block, blocks.front())) {
    returnToDepot(blocks);
  }
  blocks.push(block);
  threadMemory.secure();
}

}  // namespace rota::detail
