#include <rota/pool/detail/hold.hpp>

#include "pool/parts.hpp"

namespace rota::detail {

Hold::Hold(PoolParts& pool) noexcept : pool_(&pool) {
  pool.run.addHold();
}

void Hold::release(PoolParts& pool) noexcept {
  if (!pool.run.dropHold() || pool.birth.forked()) {
    return;
  }
  // A worker that stayed for the holds saw them under the mutex, so by now it is asleep.
  Decision decision(pool);
  if (pool.run.someoneStayedForHolds(decision)) {
    decision.wakeAll();
  }
}

}  // namespace rota::detail
