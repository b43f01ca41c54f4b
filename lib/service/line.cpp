#include "service/line.hpp"

#include <algorithm>
#include <utility>

#include "core/interruption.hpp"
#include "core/scope_exit.hpp"
#include "core/task_access.hpp"
#include "future/dispatch.hpp"
#include "service/enrolment.hpp"

namespace rota::detail {

Line::Entry Line::enter(Place& place, Task& ticket, Admission how) noexcept {
  const bool accepted = how == Admission::alreadyAccepted;
  bool waits = false;
  {
    const Lock lock(mutex_);
    waits = !places_.empty();
    if (shutDown_ && !(accepted && waits)) {
      return Entry::shutDown;
    }
    // Listening came first, so either this sees that it has returned, or leave() finds it in line.
    if (isStopped() || place.source->hasReturned()) {
      return Entry::unwanted;
    }
    // A task in line is not shown to the target, which could otherwise be kept busy for ever. Nor
    // is it left to the target's policy, which might run it out of turn.
    if (waits && !accepted && target()->refusesNewTasks()) {
      return Entry::shutDownBeneath;
    }
    places_.add(place);
    if (waits) {
      place.ticket = std::move(ticket);
    }
  }
  joined.notifyAll();
  place.source->announceChange();
  return waits ? Entry::waits : Entry::hasTheTurn;
}

void Line::leave(Place& place) noexcept {
  if (birth().forked()) {
    keepForEver(place.shared_from_this());  // It stays in the roster.
    return;
  }
  Task ticket;
  NodePtr behind;
  bool wasFirst = false;
  {
    const Lock lock(mutex_);
    if (!place.is_linked()) {
      return;
    }
    ticket = std::move(place.ticket);
    wasFirst = places_.first() == &place;
    places_.remove(place);
    Cursor cursor = place.number;
    behind = places_.taskAfter(cursor);
  }
  if (wasFirst && behind) {
    passOnTheTurn();
  } else if (behind) {
    behind->announceChange();  // It has another task ahead of it now.
  } else if (wasFirst) {
    emptied.notifyAll();
  }
}

void Line::passOnTheTurn() noexcept {
  // The target may run or drop the task before it returns, which comes back here. Loop instead.
  static constinit thread_local const Line* passing = nullptr;
  if (passing == this) {
    return;
  }
  const ScopeExit restore([outer = std::exchange(passing, this)] { passing = outer; });
  const NoInterruption quiet;
  const auto nextTicket = [this] {
    const Lock lock(mutex_);
    return places_.empty() ? Task() : std::move(places_.first()->ticket);
  };
  while (Task ticket = nextTicket()) {
    const NodePtr node = static_cast<Node*>(controlOf(ticket))->self();
    if (!dispatch(*node, *target(), ticket, Admission::alreadyAccepted)) {
      failAsRejected(*node, *target());
    }
  }
}

NodePtr Line::aheadOf(const Place& place) noexcept {
  const Lock lock(mutex_);
  const Place* const ahead = place.is_linked() ? places_.before(place.number) : nullptr;
  return ahead != nullptr ? ahead->source : nullptr;
}

std::vector<Task> Line::stop() {
  shutdown();
  std::vector<Task> unrun;
  NodePtr turn;
  {
    const Lock lock(mutex_);
    unrun.reserve(places_.size());
    stopped_.store(true);
    for (auto next = places_.begin(); next != places_.end();) {
      if (Place& place = *next++; place.ticket) {
        unrun.push_back(std::move(place.ticket));
        places_.remove(place);
      } else {
        turn = place.source;
      }
    }
  }
  emptied.notifyAll();
  if (turn) {
    turn->cancel(true);
  }
  for (const Task& task : unrun) {
    controlOf(task)->handBack();
  }
  return unrun;
}

void Line::shutdown() noexcept {
  {
    const Lock lock(mutex_);
    shutDown_ = true;
  }
  emptied.notifyAll();
}

bool Line::isShutdown() noexcept {
  const Lock lock(mutex_);
  return shutDown_;
}

bool Line::isEmpty() noexcept {
  const Lock lock(mutex_);
  return places_.empty();
}

bool Line::thisThreadIsInside() noexcept {
  const Lock lock(mutex_);
  return std::any_of(places_.begin(), places_.end(),
                     [](const Place& place) { return place.source->isClaimedByThisThread(); });
}

bool Line::isHeldUpByThisThread() noexcept {
  const Lock lock(mutex_);
  return !places_.empty() && places_.first()->source->isClaimedByThisThread();
}

NodePtr Line::blockerAfter(Cursor& cursor) noexcept {
  const Lock lock(mutex_);
  return places_.taskAfter(cursor);
}

}  // namespace rota::detail
