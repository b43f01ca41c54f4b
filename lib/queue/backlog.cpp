#include "queue/backlog.hpp"

#include <algorithm>

#include "core/chaos.hpp"
#include "core/scope_exit.hpp"
#include "core/thread_context.hpp"

namespace rota::detail {
namespace {

std::unique_ptr<TaskStore> makeStore(WorkQueue::Kind kind) {
  switch (kind) {
    case WorkQueue::Kind::lockFree:
      return makeLockFreeStore();
    case WorkQueue::Kind::priority:
      return makePriorityStore();
    case WorkQueue::Kind::locked:
    case WorkQueue::Kind::handoff:  // Holds only what is let in past capacity.
      return makeLockedStore();
    case WorkQueue::Kind::segmented:
      break;
  }
  return makeSegmentedStore();
}

bool isDead(const Task& task) {
  const TaskControl* control = controlOf(task);
  return control != nullptr && control->isClaimed();
}

bool isEvictable(const Task& task) {
  const TaskControl* control = controlOf(task);
  return control == nullptr || control->extrasIfAny() == nullptr || !control->extrasIfAny()->pinned;
}

}  // namespace

Backlog::Backlog(const WorkQueue& description, ExecutorCore& owner)
    : owner_(owner), capacity_(description.capacity()), store_(makeStore(description.kind())) {}

bool Backlog::reserve(bool pastCapacity) noexcept {
  std::size_t occupied = occupied_.load();
  while (pastCapacity || occupied < capacity_) {
    if (occupied_.compare_exchange_weak(occupied, occupied + 1)) {
      return true;
    }
  }
  return false;
}

void Backlog::pushAccounted(Task& task) {
  bool entered = false;
  try {
    TaskControl* control = controlOf(task);
    if (control != nullptr && !control->enterQueue(owner_)) {
      owner_.taskWithdrawn();  // It was cancelled on its way here, and goes in as a dead entry.
    }
    entered = true;
    chaos();
    store_->push(task);
  } catch (...) {
    if (entered) {
      settle(task);
    } else {
      vacate();
    }
    throw;
  }
}

void Backlog::withdraw() noexcept {
  dead_.fetch_add(1);
  vacate();
}

std::size_t Backlog::size() const noexcept {
  if (isBounded()) {
    return occupied_.load();
  }
  const auto dead = static_cast<std::size_t>(std::max<std::ptrdiff_t>(dead_.load(), 0));
  const std::size_t stored = store_->size();
  return stored - std::min(stored, dead);
}

void Backlog::forEach(const TaskStore::Visitor& visit) const {
  store_->forEach([&visit](const Task& task) {
    if (!isDead(task)) {
      visit(task);
    }
  });
}

void Backlog::extract(TaskStore::Filter matches, std::size_t limit, std::list<Task>& into) {
  const ScopeExit account([&] {
    for (const Task& task : into) {
      settle(task);
    }
  });
  store_->extract(matches, limit, into);
  chaos();
}

void Backlog::purge() {
  const NoInterruption quiet;
  std::list<Task> dead;
  extract(isDead, WorkQueue::unbounded, dead);
}

Task Backlog::evictOldest() {
  for (;;) {
    std::list<Task> oldest;
    extract(isEvictable, 1, oldest);
    if (oldest.empty()) {
      return {};
    }
    if (!isDead(oldest.front())) {
      return std::move(oldest.front());
    }
  }
}

}  // namespace rota::detail
