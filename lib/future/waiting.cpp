// How a thread waits for a node.

#include <rota/future/detail/node.hpp>

#include <deque>
#include <mutex>

#include "core/checks.hpp"
#include "core/scope_exit.hpp"
#include "core/spin.hpp"
#include "core/task_frame.hpp"
#include "core/waiter.hpp"
#include "future/agenda.hpp"
#include "future/failure.hpp"
#include "future/helping.hpp"
#include "pool/pool.hpp"

namespace rota::detail {
namespace {

/// A worker's view of everything that one node depends on.
///
/// It listens to each node that it reaches, and looks at one again only when that changes, so the
/// whole wait costs time in proportion to the size of the graph.
class Watch final : public Listener, public Awaited, public boost::enable_shared_from_this<Watch> {
 public:
  Watch(Node& root, Parker& parker) : root_(root), parker_(&parker) {}

  void await() {
    const ScopeExit leave([this] {
      const std::lock_guard lock(mutex_);
      parker_ = nullptr;
    });
    reach(root_.self());
    awaitHelping(*this, *parker_);
  }

 private:
  struct Item : Link {
    std::size_t sourcesReached = 0;
    Item* nextToVisit = nullptr;
    bool toVisit = false;
  };

  bool isOver() override { return root_.isDone(); }

  NodePtr nextQueuedFor(Helper& helper) override {
    const auto queued = [pool = helper.pool()](const Item* item) {
      return item != nullptr && pool != nullptr && item->source->queuedIn() == pool;
    };
    while (!queued(candidate_)) {
      candidate_ = nextToVisit();
      if (candidate_ == nullptr) {
        return nullptr;
      }
      while (NodePtr source = candidate_->source->sourceToHelp(candidate_->sourcesReached)) {
        reach(std::move(source));
        ++candidate_->sourcesReached;
      }
      candidate_->source->throwIfHeldUp();
      helper.awaits(candidate_->source);
    }
    return candidate_->source;
  }

  void reach(NodePtr node) {
    if (node->isDone()) {
      return;
    }
    Item& item = items_.emplace_back();
    item.source = std::move(node);
    Agenda agenda;
    item.source->listen(item, shared_from_this(), agenda);
    const std::lock_guard lock(mutex_);
    visitLater(item);
  }

  void sourceChanged(Link& link) noexcept override {
    if (link.source->isClaimed()) {
      return;
    }
    const std::lock_guard lock(mutex_);
    visitLater(static_cast<Item&>(link));
    if (parker_ != nullptr) {
      parker_->unpark();
    }
  }

  void visitLater(Item& item) noexcept {
    if (!std::exchange(item.toVisit, true)) {
      item.nextToVisit = nullptr;
      (first_ == nullptr ? first_ : last_->nextToVisit) = &item;
      last_ = &item;
    }
  }

  Item* nextToVisit() noexcept {
    const std::lock_guard lock(mutex_);
    if (first_ != nullptr) {
      first_->toVisit = false;
    }
    return first_ == nullptr ? nullptr : std::exchange(first_, first_->nextToVisit);
  }

  // The waiter's alone.
  Node& root_;
  std::deque<Item> items_;
  Item* candidate_ = nullptr;

  std::mutex mutex_;  // Guards the items to visit, and keeps the parker alive for a listener.
  Parker* parker_;
  Item* first_ = nullptr;
  Item* last_ = nullptr;
};

bool spinUntilDone(const Node& node) noexcept {
  static constinit thread_local Spinner spinner;
  return spinner.until([&node] { return node.isDone(); });
}

}  // namespace

void Node::awaitDone() {
  if (isDone()) {
    return;
  }
  boost::this_thread::interruption_point();
  throwIfHeldUp();
  Pool* const pool = Pool::ofThisWorker();
  if (pool != nullptr && queuedIn() == static_cast<ExecutorCore*>(pool)) {
    pool->runForWaiter(*this);
  }
  // A worker that waits on a whole graph has better things to do than spin.
  if (isDone() || ((pool == nullptr || links().empty()) && spinUntilDone(*this))) {
    return;
  }
  const bool mayHelpOrHoldUp = pool != nullptr || TaskFrame::current() != nullptr;
  if (!mayHelpOrHoldUp || (isClaimed() && links().empty())) {
    static_cast<void>(awaitDoneUntil(never));
    return;
  }
  const Waiter waiter;
  const WaitList::Enlisted enlisted(waiters_, boostState().mutex, waiter.parker());
  boost::make_shared<Watch>(*this, waiter.parker())->await();
}

bool Node::awaitDoneUntil(TimePoint deadline) {
  return waitUntil(waiters_, boostState().mutex, deadline, [this] { return isDone(); });
}

void Node::awaitDone(BoostLock& lock) {
  if (!isDone()) {
    lock.unlock();
    const ScopeExit relock([&lock] { lock.lock(); });
    awaitDone();
  }
}

void Node::awaitValue() {
  awaitDone();
  if (!spend(boostState())) {
    throw boost::future_uninitialized();
  }
  if (failure_ != nullptr) {
    locked().unlock();  // A canceller asks the task to stop before it lets go.
    failure_->rethrow();
  }
}

void Node::awaitValue(BoostLock& lock) {
  if (!isDone()) {
    // Boost spends the future before it waits. Undo that, so an interrupted get() can be retried.
    BoostStateBase& state = boostState();
    state.validate(lock);
    awaitDone(lock);
    if (!state.valid(lock)) {
      throw boost::future_uninitialized();
    }
    state.invalidate(lock);
  }
  lock.unlock();
  if (failure_ != nullptr) {
    failure_->rethrow();
  }
}

void Node::awaitStopped() {
  if (TaskFrame::isInside(*this)) {
    throwDeadlock("a task cannot wait for itself to stop");
  }
  // Whoever asks is about to free what the task borrowed, so an interrupt must not cut this short.
  const NoInterruption quiet;
  awaitDone();
  waitUntil(waiters_, boostState().mutex, never, [this] {
    const BoostLock lock = locked();
    return active_ == 0;
  });
}

void Node::throwIfHeldUp() const {
  if (isWaitingToStart() && origin_->isHeldUpByThisThread()) {
    throwDeadlock("a task of an in-order executor cannot wait for a later one");
  }
}

}  // namespace rota::detail
