#include "future/helping.hpp"

#include "core/chaos.hpp"
#include "pool/pool.hpp"

namespace rota::detail {

void awaitHelping(Awaited& awaited, Parker& parker) {
  Pool* const pool = Pool::ofThisWorker();
  while (!awaited.isOver()) {
    boost::this_thread::interruption_point();
    const NodePtr task = awaited.nextQueuedIn(pool);
    chaos();
    if (!task) {
      parker.park();
    } else if (!pool->runForWaiter(*task)) {
      // The free worker may take some other task, so ask to be told when none is free.
      const auto enlisted = pool->enlistHelper(parker);
      if (!pool->runForWaiter(*task)) {
        parker.park();
      }
    }
  }
}

}  // namespace rota::detail
