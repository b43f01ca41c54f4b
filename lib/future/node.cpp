// How a node runs, is cancelled, and publishes its outcome.

#include <rota/future/detail/node.hpp>

#include <rota/core/errors.hpp>

#include "core/chaos.hpp"
#include "core/task_access.hpp"
#include "core/task_frame.hpp"
#include "future/agenda.hpp"
#include "future/failure.hpp"

namespace rota::detail {

const Environment& Node::environment() const noexcept {
  return origin_ ? origin_->environment() : Environment::plain();
}

FailurePtr Node::failure() const noexcept {
  return failure_ == nullptr ? nullptr : failure_->share();
}

bool Node::hasReturned() noexcept {
  const BoostLock lock = locked();
  return returned_;
}

void Node::decorate() {
  if (!environment().decorate) {
    return;
  }
  TaskExtras& notes = extras();
  notes.decorated = environment().decorated([this, &notes] {
    notes.called = true;
    try {
      invoke();
      notes.thrown = nullptr;
    } catch (...) {
      notes.thrown = std::current_exception();
      throw;
    }
  });
}

void Node::runInline(Agenda& agenda) noexcept {
  runCallable(false, agenda);
}

/// Returns the failure, if that is what was published.
FailurePtr Node::runCallable(bool interruptible, Agenda& agenda) noexcept {
  FailurePtr failure;
  BoostLock lock;
  {
    TaskFrame frame(this, environment(), interruptible);
    chaos();
    // Pairs with interruptRunner(): either that finds the frame, or we find the node done.
    frame_.exchange(&frame, std::memory_order_acq_rel);
    const bool wanted = !isDone();
    chaos();
    failure = wanted ? attempt(frame) : Failure::cancellation();
    dropCallable();
    frame.unhookStopToken();
    chaos();
    // Pairs with abort(), which touches the frame only under this lock: after it, no interrupt is
    // on its way, and the frame's end can clear the flag for good.
    lock = locked();
    frame_.store(nullptr, std::memory_order_relaxed);
  }
  return endClaim(std::move(lock), failure, agenda) ? failure : nullptr;
}

FailurePtr Node::attempt(TaskFrame& frame) noexcept {
  const TaskExtras* notes = extrasIfAny();
  try {
    if (notes == nullptr || !notes->decorated) {
      frame.call([this] { invoke(); });
      return nullptr;
    }
    frame.call(notes->decorated);
  } catch (...) {
    return Failure::of(std::current_exception(), this);
  }
  if (notes->thrown) {
    return Failure::of(notes->thrown, this);
  }
  return notes->called ? nullptr : Failure::cancellation();
}

void Node::dropCallable() noexcept {
  if (TaskExtras* notes = extrasIfAny()) {
    notes->decorated = nullptr;
  }
  discardCallable();
}

void Node::dropUnrunCallable() noexcept {
  if (extrasIfAny() == nullptr && !callableHasDestructor()) {
    discardCallable();
    return;
  }
  // In a frame, so that a capture which owns the executor knows not to wait for this very task.
  const TaskFrame frame(this, environment(), false);
  dropCallable();
}

bool Node::finish(const FailurePtr& failure, Agenda& agenda) noexcept {
  dropUnrunCallable();
  return endClaim(locked(), failure, agenda);
}

/// With the lock held. Returns false if the node was done already.
bool Node::publish(const FailurePtr& failure) noexcept {
  if (isDone()) {
    return false;
  }
  failure_ = failure.get();
  markReady(boostState(), failure, boostWaiter_.load(std::memory_order_relaxed));
  const Outcome unhappy =
      failure && failure->isCancellation() ? Outcome::cancelled : Outcome::failure;
  outcome_.store(failure ? unhappy : Outcome::value, std::memory_order_release);
  waiters_.notifyAll();
  return true;
}

/// The claimer's last step: publishes unless someone has, and marks the node returned.
bool Node::endClaim(BoostLock lock, const FailurePtr& failure, Agenda& agenda,
                    Sources sources) noexcept {
  const bool won = publish(failure);
  if (won && outcome() != Outcome::failure && listeners_ == nullptr && active_ == 1 && pins_ == 1 &&
      links().empty() && !hasBoostContinuations(boostState())) [[likely]] {
    returned_ = true;
    active_ = pins_ = 0;  // A lone task with nothing to report has nothing to follow up.
    return true;
  }
  if (!won) {
    lock.unlock();
    const NoInterruption quiet;
    if (failure) {
      failure->dismiss();  // The result is not ours: a promise's setter may be writing it.
    } else {
      discardResult();
    }
    lock.lock();
    ++pins_;
  }
  returned_ = true;  // Only now, since a discarded result may have borrowed from a scope's owner.
  if (--active_ == 0) {
    waiters_.notifyAll();
  }
  const bool report = won && abandoned_ && failure;
  const FollowUp todo = followUpFor(sources);
  lock.unlock();
  if (report) {
    failure->reportIfUnread();
  }
  for (Link* link = todo.listeners; link != nullptr; link = link->next) {
    link->listener->sourceChanged(*link);
  }
  if (won) {
    agenda.add(*this, todo);
  } else {
    unpin();
  }
  return won;
}

[[gnu::flatten]] bool Node::cancel(bool mayInterrupt) noexcept {
  Agenda agenda;
  return abort(Failure::cancellation(), mayInterrupt, agenda);
}

void Node::expire() noexcept {
  Agenda agenda;
  if (!abort(Failure::of(std::make_exception_ptr(TimedOut()), this), true, agenda)) {
    interruptRunner(locked());  // cancel(false) lets a task run on, but not past its timeout.
  }
}

/// Ends the node from outside, whether or not it is running.
bool Node::abort(const FailurePtr& failure, bool mayInterrupt, Agenda& agenda) noexcept {
  const bool unstarted = !isDone() && claim();
  if (unstarted) {
    dropUnrunCallable();
  }
  chaos();
  BoostLock lock = locked();
  const Sources sources = mayInterrupt ? Sources::interrupt : Sources::cancel;
  if (unstarted) {
    const bool won = endClaim(std::move(lock), failure, agenda, sources);
    if (won) {
      cancelled();
    }
    return won;
  }
  if (!publish(failure)) {
    failure->dismiss();
    return false;
  }
  const FollowUp todo = followUpFor(sources);
  if (mayInterrupt) {
    interruptRunner(std::move(lock));
  } else {
    lock.unlock();
  }
  cancelled();
  agenda.add(*this, todo);
  return true;
}

/// Once the node is done.
void Node::interruptRunner(BoostLock lock) noexcept {
  // It adds nothing, but as a write it passes the outcome on to a runner that registers later.
  TaskFrame* const frame = frame_.fetch_add(0, std::memory_order_acq_rel);
  if (frame == nullptr) {
    return;
  }
  // The token first, so that a task which is interrupted finds it fired.
  std::stop_source source = frame->requestStop();
  lock.unlock();
  {
    const NoInterruption quiet;
    source.request_stop();
  }
  chaos();
  lock.lock();
  if (frame_.load(std::memory_order_relaxed) != nullptr) {
    frame->interrupt();
  }
}

bool Node::cancelUnstarted(ExecutorCore* queue) noexcept {
  if (queue != nullptr ? !claimFrom(*queue) : !claim()) {
    return false;
  }
  Agenda agenda;
  cancelSources(false, agenda);
  finish(Failure::cancellation(), agenda);
  return true;
}

bool Node::deliverValue() noexcept {
  if (!claim()) {
    const NoInterruption quiet;
    discardResult();
    return false;
  }
  Agenda agenda;
  return endClaim(locked(), nullptr, agenda);
}

bool Node::deliverError(const std::exception_ptr& error, bool reportIfUnread) noexcept {
  Agenda agenda;
  return claim() && finish(Failure::of(error, reportIfUnread ? this : nullptr), agenda);
}

void Node::abandon() noexcept {
  if (const Outcome seen = outcome(); seen == Outcome::value || seen == Outcome::cancelled) {
    return;
  }
  BoostLock lock = locked();
  abandoned_ = true;
  const Failure* const failure = failure_;
  lock.unlock();
  if (failure != nullptr) {
    failure->reportIfUnread();
  }
}

/// With the lock held. A listener that comes later is told by listen().
Node::FollowUp Node::followUpFor(Sources sources) noexcept {
  return {listeners_, sources, hasBoostContinuations(boostState())};
}

/// Runs after the node is done, under its first pin. One that cancels its sources takes two turns,
/// so that its listeners find the cancellation carried all the way back, and may wait for a stop.
void Node::followUp(const FollowUp& todo, Agenda& agenda) noexcept {
  chaos();
  if (todo.sources != Sources::leave && !links().empty()) {
    {
      const BoostLock lock = locked();
      ++pins_;
    }
    agenda.add(*this, {todo.listeners, Sources::leave, todo.boostContinues});
    cancelSources(todo.sources == Sources::interrupt, agenda);
    unpin();
    return;
  }
  for (Link* link = todo.listeners; link != nullptr; link = link->next) {
    link->listener->sourceDone(*link, agenda);
  }
  if (todo.boostContinues) {
    try {
      BoostLock lock = locked();
      runBoostContinuations(boostState(), lock);
    } catch (...) {
      environment().report(std::current_exception(), this);
    }
  }
  unpin();
}

}  // namespace rota::detail
