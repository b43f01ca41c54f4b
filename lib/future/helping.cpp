#include "future/helping.hpp"

#include <algorithm>

#include "core/chaos.hpp"
#include "pool/pool.hpp"

namespace rota::detail {

void Helper::awaits(const NodePtr& task) {
  if (pool_ == nullptr || !task || !task->isWaitingToStart() || task->queuedIn() != nullptr) {
    return;
  }
  auto* const executor = dynamic_cast<Line*>(task->origin().get());
  std::shared_ptr<Line> line = executor != nullptr ? executor->lastLine() : nullptr;
  if (!line) {
    return;
  }
  const auto known = std::ranges::find(lines_, line, &Watched::line);
  Watched& watched = known != lines_.end() ? *known : lines_.emplace_back(std::move(line), parker_);
  if (watched.tasks.empty() || watched.tasks.back() != task) {
    watched.tasks.push_back(task);
  }
}

NodePtr Helper::nextQueuedAhead() noexcept {
  for (Watched& watched : lines_) {
    // The head is read first: a task that has yet to start after that is not ahead of it.
    NodePtr head = watched.line->headQueuedIn(*pool_);
    while (!watched.tasks.empty() && watched.tasks.back()->isClaimed()) {
      watched.tasks.pop_back();
    }
    if (head && !watched.tasks.empty()) {
      return head;
    }
  }
  return nullptr;
}

void awaitHelping(Awaited& awaited, Parker& parker) {
  Pool* const pool = Pool::ofThisWorker();
  Helper helper(pool, parker);
  while (!awaited.isOver()) {
    boost::this_thread::interruption_point();
    NodePtr task = awaited.nextQueuedFor(helper);
    if (!task) {
      task = helper.nextQueuedAhead();
    }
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
