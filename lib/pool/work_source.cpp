#include "pool/work_source.hpp"

#include "core/chaos.hpp"
#include "core/scope_exit.hpp"
#include "pool/parts.hpp"

namespace rota::detail {

bool WorkSource::offer(Task& task, bool pastCapacity) {
  chaos();
  if (!backlog_.offer(task, pastCapacity)) {
    return false;
  }
  chaos();
  announce();
  return true;
}

void WorkSource::announce() noexcept {
  if (pool_.idle.needWaking()) {
    Decision(pool_).wakeOne();
  }
}

bool WorkSource::take(Task& task) noexcept {
  if (pool_.run.isDiverted(std::memory_order_relaxed)) {
    return false;
  }
  {
    const Gate::Pass pass(pool_.run.consumers());
    chaos();
    if (pool_.run.isDiverted() || !backlog_.take(task)) {
      return false;
    }
  }
  announceRoom();
  return true;
}

bool WorkSource::isTraced() const noexcept {
  return pool_.probe.isTraced();
}

[[gnu::noinline]] void WorkSource::purge() {
  const ScopeExit wake([this] { announceWhatWasMoved(); });
  backlog_.purge();
  backlog_.trim();
}

Task WorkSource::evictOldest() {
  const ScopeExit wake([this] { announceWhatWasMoved(); });
  return backlog_.evictOldest();
}

/// A worker may have gone to sleep at a task that was being moved within the store. If that has
/// been evicted since, it may have been the last that a shutdown was waiting for.
void WorkSource::announceWhatWasMoved() noexcept {
  if (hasTasks() || !pool_.run.isRunning()) {
    announce();
  }
}

bool WorkSource::takeLeftover(Task& task) noexcept {
  ROTA_ASSERT(pool_.run.phase() >= Phase::stop);
  for (Backoff backoff; !backlog_.take(task); backoff.wait()) {
    if (isDrained()) {
      backlog_.trim();
      return false;
    }
  }
  return true;
}

void WorkSource::taskWithdrawn(const TaskControl& task) noexcept {
  if (pool_.birth.forked()) [[unlikely]] {
    return;
  }
  backlog_.withdraw(task);
  announceRoom();
  if (pool_.stateChanged.hasWaiters() && pool_.run.isDiverted()) {
    pool_.stateChanged.notifyAll();  // A paused pool may have become idle.
  }
}

void WorkSource::announceRoom() noexcept {
  if (backlog_.isBounded()) {
    pool_.roomMade.notifyAll();
  }
}

}  // namespace rota::detail
