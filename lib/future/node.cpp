#include <rota/future/detail/node.hpp>

#include <rota/core/errors.hpp>
#include <rota/core/this_task.hpp>

#include <algorithm>

#include "core/assert.hpp"
#include "core/chaos.hpp"
#include "core/stop_link.hpp"
#include "core/task_frame.hpp"
#include "future/agenda.hpp"
#include "future/decoration.hpp"
#include "future/dispatch.hpp"
#include "future/failure.hpp"
#include "future/graph.hpp"
#include "platform/stack.hpp"

namespace rota::detail {

/// What the claimer has left to do once it has let go of the lock.
struct Node::Closing {
  bool hasStopped = false;           ///< Nothing at all.
  std::optional<FollowUp> followUp;  ///< Absent if a canceller published first.
  bool isAbandoned = false;
};

Node::Node(std::shared_ptr<ExecutorCore> origin, BoostStateBase& boostHalf) noexcept
    : origin_(std::move(origin)) {
  flagBoostWaits(boostHalf, boostWaiter_);
}

Node::~Node() {
  ROTA_ASSERT(!watchers_.hasWaiters() && frame_.load() == nullptr);
}

Outcome Node::outcome() const noexcept {
  if (!isDone()) {
    return Outcome::pending;
  }
  if (verdict_.isValue()) {
    return Outcome::value;
  }
  return verdict_.failure()->isCancellation() ? Outcome::cancelled : Outcome::failure;
}

FailurePtr Node::failure() const noexcept {
  ROTA_ASSERT(isDone());
  return verdict_.isValue() ? nullptr : verdict_.failure()->share();
}

const Environment& Node::environment() const noexcept {
  return origin_ ? origin_->environment() : Environment::plain();
}

void Node::decorate() {
  if (environment().decorate) {
    decoration_ = std::make_unique<Decoration>(environment(), [this] { invoke(); });
  }
}

[[gnu::flatten]] std::exception_ptr Node::run() noexcept {
  Agenda own;
  const FailurePtr failure = runCallable(true, Handover::agendaFor(*this, own));
  return failure && !failure->isCancellation() ? failure->error() : nullptr;
}

void Node::runInline(Agenda& agenda, bool decorated) noexcept {
  if (!decorated) {
    decoration_.reset();
  }
  runCallable(false, agenda);
}

/// Returns the failure, if that is what was published.
FailurePtr Node::runCallable(bool interruptible, Agenda& agenda) noexcept {
  ROTA_ASSERT(isClaimedByThisThread());
  if (TaskFrame::current() != nullptr && stackIsLow()) [[unlikely]] {
    return runOnFreshStack(interruptible, agenda);
  }
  return runInFrame(interruptible, agenda);
}

FailurePtr Node::runOnFreshStack(bool interruptible, Agenda& agenda) noexcept {
  FailurePtr failure;
  if (callOnFreshStack([&]() noexcept { failure = runInFrame(interruptible, agenda); })) {
    return failure;
  }
  failure = Failure::of(std::make_exception_ptr(std::bad_alloc()), this);
  return finish(failure, agenda) ? failure : nullptr;
}

FailurePtr Node::runInFrame(bool interruptible, Agenda& agenda) noexcept {
  FailurePtr failure;
  Closing closing;
  {
    TaskFrame frame(stop_, environment(), interruptible);
    chaos();
    // Pairs with stopRunner(): either that finds the frame, or we find the node done.
    frame_.exchange(&frame, std::memory_order_acq_rel);
    const bool wanted = !isDone() && !(interruptible && origin_ && origin_->cancelsItsTasks());
    chaos();
    failure = wanted ? attempt(frame) : Failure::cancellation();
    decoration_.reset();
    discardCallable();
    chaos();
    // stopRunner() touches the frame only under this lock: after it, no interrupt is on its way,
    // and the frame's end can clear the flag for good.
    const BoostLock lock = locked();
    frame_.store(nullptr, std::memory_order_relaxed);
    closing = close(lock, failure, Shedding::none);
  }
  return closing.hasStopped || wrapUp(closing, failure, agenda) ? failure : nullptr;
}

FailurePtr Node::attempt(TaskFrame& frame) noexcept {
  try {
    if (!decoration_) [[likely]] {
      frame.call([this] { invoke(); });
      return nullptr;
    }
    frame.call(*decoration_);
    return decoration_->hasCalled() ? nullptr : Failure::cancellation();
  } catch (...) {
    return failureFor(caught());
  }
}

/// A callable that lets a cancellation escape counts as cancelled. If nobody meant that, it must
/// not end in silence.
FailurePtr Node::failureFor(const std::exception_ptr& error) noexcept {
  FailurePtr failure = Failure::of(error, this);
  if (!failure->isCancellation() || isDone() || this_task::stopRequested() ||
      (origin_ && origin_->cancelsItsTasks())) {
    return failure;
  }
  const bool followsOne = std::ranges::any_of(links(), [&failure](const Link& link) {
    return link.source && link.source->verdict().failure() == failure.get();
  });
  return followsOne ? failure : Failure::brokenOff(*this);
}

void Node::dropUnrunCallable() noexcept {
  if (!decoration_ && !callableHasDestructor()) {
    discardCallable();
    return;
  }
  const TaskFrame frame(stop_, environment(), false);
  decoration_.reset();
  discardCallable();
}

bool Node::finish(const FailurePtr& failure, Agenda& agenda) noexcept {
  dropUnrunCallable();
  return endClaim(failure, agenda, Shedding::none);
}

/// Returns nothing if the node was done already. A listener that comes later is told by listen().
std::optional<FollowUp> Node::publish(const BoostLock& lock, const FailurePtr& failure,
                                      Shedding shedding) noexcept {
  if (isDone()) {
    return std::nullopt;
  }
  markReady(boostState(), failure, boostWaiter_.load(std::memory_order_relaxed));
  verdict_.publish(failure.get());
  watchers_.notifyAll();
  const bool hasSources = !links().empty();
  return FollowUp{.listeners = vertex_.listeners(lock),
                  .shedding = hasSources ? shedding : Shedding::none,
                  .hasSources = hasSources,
                  .boostContinues = hasBoostContinuations(boostState())};
}

/// The claimer's last step: publishes unless someone has, and if so marks the node returned.
Node::Closing Node::close(const BoostLock& lock, const FailurePtr& failure,
                          Shedding shedding) noexcept {
  const std::optional<FollowUp> followUp = publish(lock, failure, shedding);
  if (!followUp) {
    return {};
  }
  if (!followUp->hasSources && !followUp->boostContinues && !(failure && abandoned_) &&
      vertex_.stopIfLone(lock)) [[likely]] {
    return {.hasStopped = true, .followUp = std::nullopt};
  }
  markReturned(lock);
  return {.followUp = followUp, .isAbandoned = abandoned_};
}

/// Returns the listeners, who are to be told.
Link* Node::markReturned(const BoostLock& lock) noexcept {
  vertex_.markReturned(lock);
  if (vertex_.isAtRest(lock)) {
    watchers_.notifyAll();
  }
  return vertex_.listeners(lock);
}

bool Node::endClaim(const FailurePtr& failure, Agenda& agenda, Shedding shedding) noexcept {
  ROTA_ASSERT(isClaimedByThisThread());
  const Closing closing = close(locked(), failure, shedding);
  return closing.hasStopped || wrapUp(closing, failure, agenda);
}

/// Returns whether the claimer's outcome is the one that was published.
bool Node::wrapUp(Closing closing, const FailurePtr& failure, Agenda& agenda) noexcept {
  if (closing.followUp) {
    if (closing.isAbandoned && failure) {
      failure->reportIfUnread();
    }
    tellEach(closing.followUp->listeners, &Listener::sourceReturned);
    agenda.add(*this, *closing.followUp);
    return true;
  }
  if (const NoInterruption quiet; failure) {
    failure->dismiss();  // The result is not ours: a promise's setter may be writing it.
  } else {
    discardResult();
  }
  // Returned only now, since a discarded result may have borrowed from a scope's owner.
  Link* listeners = nullptr;
  {
    const BoostLock lock = locked();
    vertex_.pin(lock);
    listeners = markReturned(lock);
  }
  tellEach(listeners, &Listener::sourceReturned);
  unpin(*this);
  return false;
}

[[gnu::flatten]] bool Node::cancel(bool mayInterrupt) noexcept {
  Agenda agenda;
  return abort(Failure::cancellation(), mayInterrupt, agenda);
}

bool Node::abort(const FailurePtr& failure, bool mayInterrupt, Agenda& agenda) noexcept {
  const Shedding shedding = mayInterrupt ? Shedding::interrupt : Shedding::cancel;
  if (!isDone() && claim()) {
    dropUnrunCallable();
    chaos();
    const bool won = endClaim(failure, agenda, shedding);
    if (won) {
      cancelled();
    }
    return won;
  }
  chaos();
  std::optional<FollowUp> followUp;
  std::stop_source source(std::nostopstate);
  {
    const BoostLock lock = locked();
    followUp = publish(lock, failure, shedding);
    if (followUp && mayInterrupt) {
      source = stop_.request();
    }
  }
  if (!followUp) {
    failure->dismiss();
    return false;
  }
  if (mayInterrupt) {
    stopRunner(source, agenda.wave());
  }
  cancelled();
  agenda.add(*this, *followUp);
  return true;
}

/// Once the node is done, and its stop requested.
void Node::stopRunner(const std::stop_source& source, StopWave* wave) noexcept {
  // First, so that a task which is interrupted finds its token fired.
  StopWave::fire(source, wave);
  chaos();
  const BoostLock lock = locked();
  // It adds nothing, but as a write it passes the verdict on to a runner that registers later.
  if (TaskFrame* const frame = frame_.fetch_add(0, std::memory_order_acq_rel)) {
    frame->interrupt();
  }
}

void Node::expire() noexcept {
  Agenda agenda;
  const bool aborted = abort(Failure::of(std::make_exception_ptr(TimedOut()), this), true, agenda);
  if (!aborted && !hasReturned()) {
    stopRunner(stop_.request(),
               nullptr);  // cancel(false) lets it run on, but not past its timeout.
  }
}

bool Node::cancelUnstarted(TaskQueue* queue) noexcept {
  if (queue != nullptr ? !claimFrom(*queue) : !claim()) {
    return false;
  }
  Agenda agenda;
  cancelSources(*this, Shedding::cancel, agenda);
  finish(Failure::cancellation(), agenda);
  return true;
}

void Node::drop() noexcept {
  if (!Handover::noteDropped(*this)) {
    cancelUnstarted();
  }
}

bool Node::deliverValue() noexcept {
  if (!claim()) {
    const NoInterruption quiet;
    discardResult();
    return false;
  }
  Agenda agenda;
  return endClaim(nullptr, agenda, Shedding::none);
}

bool Node::deliverError(const std::exception_ptr& error, bool reportIfUnread) noexcept {
  Agenda agenda;
  return claim() && finish(Failure::of(error, reportIfUnread ? this : nullptr), agenda);
}

void Node::abandon() noexcept {
  if (!isDone()) {
    const BoostLock lock = locked();
    abandoned_ = true;
  }
  if (const Failure* const failure = verdict_.failure()) {
    failure->reportIfUnread();
  }
}

void Node::watch(Watcher& watcher) noexcept {
  watchers(locked()).add(watcher);
}

void Node::unwatch(Watcher& watcher) noexcept {
  watchers(locked()).remove(watcher);
}

void Node::announceChange() noexcept {
  if (watchers_.hasWaiters()) {
    watchers(locked()).notifyAll();
  }
}

void Node::handedBack() noexcept {
  tellListeners(*this, &Listener::sourceHandedBack);
}

NodePtr Node::blockerAfter(Cursor& cursor) noexcept {
  const BoostLock lock = locked();
  return isDone() || cursor >= links().size() ? nullptr : links()[cursor++].source;
}

}  // namespace rota::detail
