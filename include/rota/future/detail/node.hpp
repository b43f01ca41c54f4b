#pragma once

#include <rota/core/detail/executor_core.hpp>
#include <rota/core/detail/stop_state.hpp>
#include <rota/core/detail/task_control.hpp>
#include <rota/core/detail/wait_list.hpp>
#include <rota/future/detail/boost_state.hpp>
#include <rota/future/detail/verdict.hpp>
#include <rota/future/detail/vertex.hpp>
#include <rota/timer/detail/timer.hpp>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>

namespace rota::detail {

class Composition;
class Custody;
class Decoration;
class Resumable;
class StopWave;
class TaskFrame;
struct FollowUp;

/// How far a walk over what holds something up has come. It starts at zero.
using Cursor = std::uint64_t;

/// The untyped half of a future's state. Tasks, continuations, combinators, promises and repeating
/// jobs are all nodes, and so share one way of finishing, cancelling and being waited for.
///
/// It is a queue entry (`TaskControl`), and has a `StopState`, a `Verdict` and a `Vertex`. Its own
/// job is to settle the race between whoever runs it and whoever cancels it. Waiting for one is in
/// waiting.hpp, and handing one to an executor in future/dispatch.hpp.
///
/// A node passes three marks, the first two in either order:
///  - *done*: its verdict is published, by whichever of its runner and a canceller comes first;
///  - *returned*: whoever claimed it has run or discarded its callable;
///  - *stopped*: it is both, and each of its sources has stopped.
///
/// A node whose callable starts a coroutine stays claimed until that ends: see resumable.hpp.
class Node : public TaskControl {
 public:
  /// How one turn at its callable has ended.
  struct Stretch {
    FailurePtr failure{};  ///< If that is what was published.
    bool isSuspended = false;

    [[nodiscard]] Ran toRan() const noexcept;
  };

  ~Node() override;

  [[nodiscard]] bool isDone() const noexcept { return verdict_.isPublished(); }
  [[nodiscard]] Outcome outcome() const noexcept;
  [[nodiscard]] const Verdict& verdict() const noexcept { return verdict_; }
  /// Once it is done.
  [[nodiscard]] FailurePtr failure() const noexcept;
  [[nodiscard]] bool hasReturned() noexcept { return vertex_.hasReturned(locked()); }

  /// The executor that it came from or is to run on; null for a promise.
  [[nodiscard]] const std::shared_ptr<ExecutorCore>& origin() const noexcept { return origin_; }
  [[nodiscard]] const Environment& environment() const noexcept;
  [[nodiscard]] bool stopRequested() const noexcept { return stop_.isRequested(); }
  /// Null unless its callable starts a coroutine.
  [[nodiscard]] Resumable* resumable() const noexcept {
    return isResumable() ? findResumable() : nullptr;
  }
  /// The entry in that queue which would run it, or go on with it; null if there is none.
  [[nodiscard]] boost::shared_ptr<TaskControl> entryIn(const TaskQueue& queue) noexcept;
  [[nodiscard]] NodePtr self() noexcept { return count_->share(*this); }
  [[nodiscard]] SharedCount& count() const noexcept { return *count_; }
  /// A reference that needs no storage, until `takeSelf` hands it over.
  void keepSelf() noexcept { count_->add_ref_copy(); }
  [[nodiscard]] NodePtr takeSelf() noexcept { return count_->adopt(*this); }

  /// Its lock is the mutex of Boost's half of the state.
  [[nodiscard]] virtual BoostStateBase& boostState() noexcept = 0;
  [[nodiscard]] BoostLock locked() noexcept { return BoostLock(boostState().mutex); }
  [[nodiscard]] Vertex& vertex() noexcept { return vertex_; }

  /// Before it is shared, or by its claimer: wraps its next stretch with the executor's `decorate`,
  /// if it has one.
  void decorate();
  /// Says that the node now waits for nothing but its executor.
  void markLaunched() noexcept { launched_.store(true, std::memory_order_release); }
  [[nodiscard]] bool isWaitingToStart() const noexcept { return launched_.load() && !isClaimed(); }

  // Ending it. These need the claim.
  Ran run() noexcept final;
  /// Runs the callable here and now, out of reach of interrupts.
  void runInline(Agenda& agenda, bool decorated = true) noexcept;
  /// The same for a callable of the user's, which a trace shows.
  void runAsStep(Agenda& agenda) noexcept;
  /// Runs one more stretch of its coroutine.
  Stretch resume(bool interruptible, Agenda& agenda) noexcept;
  /// Stores the result of that coroutine's outermost frame, which is done, or throws its exception.
  virtual void collectFrame(void* /*frame*/) {}
  /// Returns false if a cancellation was published first.
  bool finish(const FailurePtr& failure, Agenda& agenda) noexcept;

  // Ending it from outside.
  bool cancel(bool mayInterrupt) noexcept;
  /// As `self`, for a caller that is sure to cancel it next. A delayed task gives its timer's.
  [[nodiscard]] virtual NodePtr selfToCancel() noexcept { return self(); }
  /// The same, with any failure, and whether or not it is running.
  bool abort(const FailurePtr& failure, bool mayInterrupt, Agenda& agenda) noexcept;
  /// Asks its callable to stop, and leaves the verdict to that.
  void requestStop() noexcept;
  /// Cancels it only if nobody has claimed it, and, given `queue`, only out of that one.
  bool cancelUnstarted(TaskQueue* queue = nullptr) noexcept;
  void drop() noexcept final;
  /// For a node that has no callable. Publishes the stored result, unless it is claimed.
  bool deliverValue() noexcept;
  /// Fails it, unless it is claimed.
  bool deliverError(const std::exception_ptr& error, bool reportIfUnread = true) noexcept;
  /// `close` has been called on its executor.
  virtual void executorCloses() noexcept;
  /// Its timeout has passed.
  virtual void expire() noexcept;
  /// Tells its pool, once that has turned out to decide it. `late` gives the mark its name.
  void noteTimeout(const Node& late) const noexcept;
  /// When that is, if it is a combinator that has one.
  [[nodiscard]] virtual TimePoint expiresAt() const noexcept { return never; }
  /// It was refused or withdrawn, so is not to count as cancelled.
  void disregard() noexcept { vertex_.disregard(locked()); }
  /// Its future has died, so a failure is to be reported.
  void abandon() noexcept;
  /// Nobody will read its value, or read it again, so one that is lent goes back: see custody.hpp.
  virtual void forsake() noexcept = 0;
  /// Null if its value is of a type that is never lent.
  [[nodiscard]] virtual Custody* custody() noexcept = 0;

  /// Watchers are also alerted when it comes to rest, and when what holds it up changes.
  void watch(Watcher& watcher) noexcept final;
  void unwatch(Watcher& watcher) noexcept final;
  [[nodiscard]] WaitList& watchers(const BoostLock& /*locked*/) noexcept { return watchers_; }
  void announceChange() noexcept;

  // What each kind of node is made of.
  /// Its sources. Read them under its lock, unless it has stopped.
  [[nodiscard]] virtual std::span<Link> links() noexcept { return {}; }
  /// The next of the nodes that hold it up and that a waiter may run; null if there is none yet.
  [[nodiscard]] virtual NodePtr blockerAfter(Cursor& cursor) noexcept;
  /// When a delayed task, or a job's latest run, is due.
  [[nodiscard]] virtual std::optional<Deadline> dueAt() const noexcept { return std::nullopt; }
  /// Whether it may use its awaiter's locals until it has returned, so that a `co_await` waits for
  /// that, through any combinator.
  [[nodiscard]] virtual bool borrows() const noexcept { return false; }
  [[nodiscard]] virtual Composition* composition() noexcept { return nullptr; }

  [[nodiscard]] Sort sort() const noexcept override { return Sort::relay; }
  [[nodiscard]] bool hasFuture() const noexcept final { return true; }
  [[nodiscard]] bool owns(const ExecutorCore& executor) const noexcept final {
    return origin_.get() == &executor;
  }

 protected:
  Node(std::shared_ptr<ExecutorCore> origin, BoostStateBase& boostHalf) noexcept;

  /// Makes that its origin, unless it has begun or belongs to a scope or a line.
  void moveTo(ExecutorCore& executor);

 private:
  template <class S>
  friend class Counted;
  struct Closing;

  /// Calls the callable, and stores its result.
  virtual void invoke() {}
  /// Destroys the callable, run or not. Called once, by the claimer, before it publishes.
  virtual void discardCallable() noexcept {}
  /// False if that is certain to run none of the user's code.
  [[nodiscard]] virtual bool callableHasDestructor() const noexcept { return true; }
  virtual void discardResult() noexcept = 0;
  [[nodiscard]] virtual Resumable* findResumable() const noexcept { return nullptr; }
  /// Called after a cancellation has been published.
  virtual void cancelled() noexcept {}

  void enteredQueue() noexcept final { announceChange(); }
  void handedBack() noexcept final;
  [[nodiscard]] const StopState* stopStateIfAny() const noexcept final { return &stop_; }

  // run() and cancel() are flattened, since each is otherwise a dozen small calls. What is marked
  // noinline is off their usual path.
  Stretch runFromStart(bool interruptible, Agenda& agenda) noexcept;
  Stretch runCallable(bool interruptible, Agenda& agenda) noexcept;
  [[gnu::noinline]] Stretch runOnFreshStack(bool interruptible, Agenda& agenda) noexcept;
  Stretch runInFrame(bool interruptible, Agenda& agenda) noexcept;
  [[nodiscard]] bool isMidway() const noexcept;
  FailurePtr attempt(TaskFrame& frame) noexcept;
  void proceed();
  [[gnu::noinline]] void unwind(const FailurePtr& failure) noexcept;
  [[gnu::noinline]] FailurePtr failureFor(const std::exception_ptr& error) noexcept;
  void dropUnrunCallable() noexcept;
  [[gnu::noinline]] void stopRunner(const std::stop_source& source, StopWave* wave) noexcept;
  std::optional<FollowUp> publish(const BoostLock& lock, const FailurePtr& failure,
                                  Shedding shedding) noexcept;
  Closing close(const BoostLock& lock, const FailurePtr& failure, Shedding shedding) noexcept;
  bool endClaim(const FailurePtr& failure, Agenda& agenda, Shedding shedding) noexcept;
  [[gnu::noinline]] bool wrapUp(Closing closing, const FailurePtr& failure,
                                Agenda& agenda) noexcept;
  void noteCancellation() const noexcept;
  Link* markReturned(const BoostLock& lock) noexcept;

  // Stored before the task is queued or put in line, so a waiter that misses it is alerted.
  std::atomic<bool> launched_{false};
  // Stored before the waiter takes the lock, so publish() sees it or the waiter sees the verdict.
  std::atomic<bool> boostWaiter_{false};
  Verdict verdict_;  // Written under the lock, as are the next two.
  Vertex vertex_;
  WaitList watchers_;

  StopState stop_;
  // While its callable runs, unless a canceller has borrowed it under the lock: see runInFrame().
  std::atomic<TaskFrame*> frame_{nullptr};
  std::unique_ptr<Decoration> decoration_;  // The claimer's.

  std::shared_ptr<ExecutorCore> origin_;  // Changes only while nothing but its ticket knows of it.
  SharedCount* count_ = nullptr;          // Set by makeState(), which makes every node.
};

/// The listening half of a node that has sources.
class Dependent : public Listener {
 public:
  Node* sourceStopped(Link& /*link*/) noexcept override { return &node_; }

 protected:
  explicit Dependent(Node& node) noexcept : node_(node) {}
  ~Dependent() = default;

  [[nodiscard]] Node& node() const noexcept { return node_; }

 private:
  Node& node_;
};

}  // namespace rota::detail
