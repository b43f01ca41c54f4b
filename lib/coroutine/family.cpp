#include "coroutine/family.hpp"

#include <atomic>
#include <iterator>
#include <limits>
#include <utility>

#include "core/assert.hpp"
#include "core/chaos.hpp"
#include "core/environment.hpp"
#include "coroutine/resumption.hpp"
#include "coroutine/sleep.hpp"
#include "future/agenda.hpp"
#include "future/failure.hpp"
#include "platform/stack.hpp"
#include "pool/pool.hpp"
#include "pool/shift.hpp"
#include "timer/timer_thread.hpp"

#include <rota/coroutine/detail/frame.hpp>

namespace rota::detail {
namespace {

/// Operands that wake each other must not keep a worker for ever.
constexpr unsigned mostTurns = 256;

// Only a limit on wasted memory, so it orders nothing.
alignas(cacheLine) constinit std::atomic<std::size_t> families{0};

/// A task that `shutdownNow` has handed back belongs to whoever runs it.
std::shared_ptr<ExecutorCore> executorFor(const Node& head) noexcept {
  const Pool* const pool = head.origin() ? head.origin()->workhorse().ownPool() : nullptr;
  if (pool == nullptr || pool->phase() < Phase::stop) [[likely]] {
    return head.origin();
  }
  const Shift* const shift = Shift::current();
  return shift != nullptr ? shift->pool().keepAlive() : nullptr;
}

}  // namespace

Family::Family() noexcept {
  families.fetch_add(1, std::memory_order_relaxed);
}

Family::~Family() {
  families.fetch_sub(1, std::memory_order_relaxed);
}

Gap Family::gapForNext() noexcept {
  constexpr std::size_t many = 4096;
  return families.load(std::memory_order_relaxed) < many ? Gap::wide : Gap::none;
}

Pool* Family::pool() const noexcept {
  return executor_ ? executor_->workhorse().ownPool() : nullptr;
}

boost::shared_ptr<Resident> Family::share() noexcept {
  return {head_->node().self(), this};  // It has a head for as long as it is a resident.
}

void Family::begin(Member& head) noexcept {
  std::shared_ptr<ExecutorCore> executor = executorFor(head.node());
  head.isDue_ = true;
  head.node().keepSelf();
  const TimePoint now = head.node().environment().clock->now();
  {
    const Lock lock(mutex_);
    began_ = now;
    head_ = &head;
    executor_.swap(executor);
    hasRunner_ = true;
  }
  if (Pool* const home = pool()) {
    home->lodge(*this);
    // Pairs with shutdownNow(), which stops the pool before it looks for residents.
    if (home->phase() >= Phase::stop) {
      head.node().requestStop();
    }
  }
}

void Family::add(Member& operand) noexcept {
  const Lock lock(mutex_);
  ready_.push_back(operand);
}

void Family::end(const Member& member) noexcept {
  if (!isHead(member)) {
    return;
  }
  const NoInterruption quiet;
  if (Pool* const home = pool()) {
    home->dislodge(*this);
  }
  const NodePtr self = member.node().takeSelf();  // The runner has another reference.
  std::shared_ptr<TimerThread> timers;
  const Lock lock(mutex_);
  ROTA_ASSERT(ready_.empty() && sleepers_ == 0);
  head_ = nullptr;
  timers.swap(timers_);
}

void Family::expect(Member& member, WaitLink& wait, Shield shield) noexcept {
  const Lock lock(mutex_);
  wait.number = ++member.lastWait_;
  member.waits_.push_back(wait);
  member.cancelsLastWait_ = shield == Shield::off;
}

void Family::expect(Member& member, Sleep& sleep) noexcept {
  const Lock lock(mutex_);
  member.sleep_ = &sleep;
  sleepers_ += member.outlastsClose_ ? 0 : 1;
}

void Family::forget(Member& member, WaitLink& wait) noexcept {
  const Lock lock(mutex_);
  member.waits_.erase(member.waits_.iterator_to(wait));
}

/// Gain: without it a coroutine that yields alone costs ten times as much.
bool Family::hasNobodyToYieldTo() noexcept {
  const Pool* const home = pool();
  if (home == nullptr || !home->wouldRunItHereAtOnce()) {
    return false;
  }
  if (use_count() == 1) {
    return true;  // Its one member is the caller.
  }
  const Lock lock(mutex_);
  return ready_.empty();
}

TimerThread& Family::timers() {
  if (!timers_) {
    std::shared_ptr<TimerThread> found =
        TimerThread::forTimeouts(head_->node().environment().clock);
    const Lock lock(mutex_);
    timers_.swap(found);
  }
  return *timers_;
}

Node::Stretch Family::run(bool interruptible, Agenda& agenda) noexcept {
  return runTurns(mostTurns, interruptible, agenda);
}

Node::Stretch Family::carryOn(bool interruptible, Agenda& agenda) noexcept {
  const Pool* const home = pool();
  const bool isAtHome = interruptible && (home == nullptr || home->ownsThisThread());
  return runTurns(isAtHome ? mostTurns : 0, interruptible, agenda);
}

/// Gain: with neither this nor `handOver` flattened, resuming 100 coroutines costs 1.2 times as
/// much. The locked instructions that a yield skips, in its lane, its claim and the end of its
/// frame, are worth another 1.1 together with `YieldLanes` leaving a busy worker's lane alone.
[[gnu::flatten, gnu::noinline]] Node::Stretch Family::runTurns(unsigned turnsLeft,
                                                               bool interruptible,
                                                               Agenda& agenda) noexcept {
  const NoInterruption quiet;
  const NodePtr head = head_->node().self();
  while (Member* const member = nextTurn(turnsLeft, agenda)) {
    member->isDue_ = true;
    if (Node& node = member->node(); &node == head.get()) {
      if (Node::Stretch stretch = node.resume(interruptible, agenda); !stretch.isSuspended) {
        return stretch;
      }
    } else {
      const NodePtr operand = node.self();
      Agenda effects;  // Those of its end must come now, since they are what wakes its awaiter.
      node.takeClaim();
      if (!node.resume(interruptible, effects).isSuspended) {
        continue;
      }
      node.leaveClaim();
    }
    if (member->isDue_) {
      add(*member);  // A wrapper has failed to call it, and it must still unwind.
    }
  }
  return {.isSuspended = true};
}

/// The runner counts as inside the head, whichever member it runs.
Family::Member* Family::nextTurn(unsigned& turnsLeft, Agenda& agenda) noexcept {
  for (;; turnsLeft = std::numeric_limits<unsigned>::max()) {
    Node& head = head_->node();
    head.leaveClaim();
    if (yielder_ == nullptr) {
      const Lock lock(mutex_);
      resumption_ = nullptr;
      if (ready_.empty()) {
        hasRunner_ = false;
        return nullptr;
      }
      if (turnsLeft > 0) {
        --turnsLeft;
        Member& member = ready_.front();
        ready_.pop_front();
        member.cancelsLastWait_ = false;
        endSleep(member);  // It may have been woken before it said that it slept.
        head.takeClaim();
        return &member;
      }
    }
    if (handOver(agenda, true)) {
      return nullptr;
    }
  }
}

void Family::endSleep(Member& member) noexcept {
  if (std::exchange(member.sleep_, nullptr) != nullptr && !member.outlastsClose_) {
    --sleepers_;
  }
}

bool Family::makeReady(Member& member) noexcept {
  endSleep(member);
  ready_.push_back(member);
  return !std::exchange(hasRunner_, true);
}

void Family::wake(Member& member, Agenda& agenda) noexcept {
  chaos();
  if (const Lock lock(mutex_); !makeReady(member)) {
    return;
  }
  findRunner(agenda);
}

void Family::findRunner(Agenda& agenda) noexcept {
  const NoInterruption quiet;
  const NodePtr head = head_->node().self();
  chaos();
  if (!handOver(agenda, false)) {
    withEnoughStack([&] { run(false, agenda); });
  }
}

void Family::enlist(Resumption* resumption) noexcept {
  Member* const yielder = std::exchange(yielder_, nullptr);
  const Lock lock(mutex_);
  resumption_ = resumption;
  if (yielder != nullptr) {
    ready_.push_back(*yielder);
  }
}

[[gnu::flatten, gnu::noinline]] bool Family::handOver(Agenda& agenda, bool wasRunning) noexcept {
  if (!executor_) {
    enlist(nullptr);
    return false;
  }
  const Resumption::Offer offer(*this, agenda, wasRunning);
  bool isMade = false;
  const std::exception_ptr error = escapeFrom([&] {
    boost::shared_ptr<Resumption> made = Resumption::make(*this, head_->node());
    isMade = true;
    if (const Pool* const home = yielder_ != nullptr ? pool() : nullptr;
        home != nullptr && home->ownsThisThread()) {
      made->markYield();
    }
    enlist(made.get());
    Resumption::offerTo(executor_->workhorse(), std::move(made));
  });
  if (!isMade || offer.wasDropped()) {
    enlist(nullptr);
    orphan(error);
    return false;
  }
  return !offer.cameBack();
}

[[gnu::noinline]] void Family::orphan(const std::exception_ptr& error) noexcept {
  Node& head = head_->node();
  // Under a stop, a co_await that has its value still returns it.
  isOrphaned_ = isOrphaned_ || !head.stopRequested();
  if (Agenda agenda; error) {
    head.abort(Failure::of(error, &head), true, agenda);
  }
  head.requestStop();
}

void Family::cancelAwaited(Member& member, Agenda& agenda) noexcept {
  NodePtr source;
  bool needsRunner = false;
  {
    const Lock lock(mutex_);
    if (member.cancelsLastWait_ && !member.waits_.empty() &&
        member.waits_.back().number == member.lastWait_) {
      source = member.waits_.back().source;
    }
    needsRunner = member.sleep_ != nullptr && member.sleep_->cancel(*timers_) && makeReady(member);
  }
  if (source) {
    source->abort(Failure::cancellation(), true, agenda);
  } else if (needsRunner) {
    findRunner(agenda);
  }
}

/// A `close` cancels the head's own wait, whichever member is in a delay. If only an operand's
/// delay were cancelled, a `whenAny` would go on waiting for what that was to cut short.
void Family::reconsider() noexcept {
  NodePtr keepAlive;
  Member* head = nullptr;
  bool isStopped = false;
  {
    const Lock lock(mutex_);
    const Pool* const home = pool();
    isStopped = home != nullptr && home->phase() >= Phase::stop;
    const bool mustEndDelay = sleepers_ > 0 && isClosing();
    if (head_ == nullptr || (!isStopped && !mustEndDelay)) {
      return;
    }
    head = head_;
    keepAlive = head->node().self();
  }
  if (Agenda agenda; isStopped) {
    keepAlive->requestStop();
  } else {
    cancelAwaited(*head, agenda);
  }
}

NodePtr Family::awaitedAfter(Member& member, Cursor& cursor) noexcept {
  constexpr Cursor beyondAnyLink = Cursor{1} << 32;
  const Lock lock(mutex_);
  auto unseen = member.waits_.end();
  while (unseen != member.waits_.begin() && beyondAnyLink + std::prev(unseen)->number > cursor) {
    --unseen;
  }
  if (unseen == member.waits_.end()) {
    return nullptr;
  }
  cursor = beyondAnyLink + unseen->number;
  return unseen->source;
}

/// The frames stand still while there is no runner, or while it has yet to take its first turn, and
/// either changes only under the mutex.
Whereabouts Family::whereabouts(const Member& member) {
  using State = Whereabouts::State;
  Whereabouts found;
  const Lock lock(mutex_);
  if (head_ == nullptr) {
    return found;
  }
  found.began = began_;
  if (hasRunner_ && resumption_ == nullptr) {
    found.state = State::running;
    return found;
  }
  if (!member.isUnderWay()) {
    return found;
  }
  found.state = member.inReady_.is_linked() ? State::ready : State::waiting;
  for (const FrameBase* frame = member.waitingFrame(); frame != nullptr; frame = frame->outer()) {
    found.sites.push_back(frame->site());
  }
  if (found.state == State::waiting && member.sleep_ != nullptr) {
    found.wakesAt = member.sleep_->end();
  } else if (found.state == State::waiting && !member.waits_.empty()) {
    found.awaited = member.waits_.back().source;
  }
  return found;
}

boost::shared_ptr<TaskControl> Family::resumption() noexcept {
  const Lock lock(mutex_);
  return resumption_ != nullptr ? resumption_->self() : nullptr;
}

}  // namespace rota::detail
