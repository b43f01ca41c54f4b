#include "queue/backlog.hpp"

#include <algorithm>
#include <list>
#include <new>

#include "core/chaos.hpp"
#include "core/interruption.hpp"
#include "core/scope_exit.hpp"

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

bool isEvictable(const Task& task) {
  const TaskControl* control = controlOf(task);
  return control == nullptr || !control->isPinned();
}

}  // namespace

Backlog::Backlog(const WorkQueue& description, TaskQueue& identity)
    : identity_(identity),
      capacity_(description.capacity()),
      keepsOrder_(description.kind() != WorkQueue::Kind::priority),
      store_(makeStore(description.kind())) {}

bool Backlog::reserve(const Task& task, bool pastCapacity) noexcept {
  if (isResumption(task)) {
    resumptions_.fetch_add(1);
    return true;
  }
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
    if (control != nullptr && !control->enterQueue(identity_)) {
      // It was cancelled on its way here, and goes in as a dead entry.
      identity_.taskWithdrawn(*control);
    }
    entered = true;
    chaos();
    store_->push(task);
  } catch (...) {
    if (entered) {
      settle(task, TaskControl::Exit::elsewhere);
    } else {
      vacate(controlOf(task));
    }
    throw;
  }
}

void Backlog::withdraw(const TaskControl& task) noexcept {
  dead_.fetch_add(1);
  vacate(&task);
}

std::size_t Backlog::size() const noexcept {
  if (isBounded()) {
    return liveIfBounded();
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

void Backlog::purge() {
  const NoInterruption quiet;
  std::list<Task> dead;
  const ScopeExit account([&] {
    for (const Task& task : dead) {
      settle(task, TaskControl::Exit::elsewhere);
    }
  });
  store_->extract(isDead, WorkQueue::unbounded, dead);
  chaos();
}

Task Backlog::evictOldest() {
  for (;;) {
    std::list<Task> oldest;
    store_->evict(isEvictable, oldest);
    chaos();
    if (oldest.empty()) {
      return {};
    }
    settle(oldest.front(), TaskControl::Exit::elsewhere);
    if (!isDead(oldest.front())) {
      return std::move(oldest.front());
    }
  }
}

void Backlog::trim() noexcept {
  try {
    store_->trim();
  } catch (const std::bad_alloc&) {
    return;  // It keeps what it has, until the next time.
  }
}

}  // namespace rota::detail
