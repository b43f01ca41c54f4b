#pragma once

#include <rota/core/detail/executor_core.hpp>
#include <rota/core/detail/task_control.hpp>
#include <rota/core/detail/wait_list.hpp>
#include <rota/future/detail/boost_state.hpp>

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>

namespace rota::detail {

class Agenda;
class Failure;
class Node;
class TaskFrame;
struct Link;

using NodePtr = boost::shared_ptr<Node>;
/// How a node ends. Null stands for a value.
using FailurePtr = boost::shared_ptr<const Failure>;

enum class Outcome : std::uint8_t { pending, value, failure, cancelled };

/// Hears about a node, with no lock held.
class Listener {
 public:
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  /// It was queued, got a new source, or its callable returned or was discarded.
  virtual void sourceChanged(Link& /*link*/) noexcept {}
  /// Once. What this completes goes on `agenda`.
  virtual void sourceDone(Link& /*link*/, Agenda& /*agenda*/) noexcept {}
  /// Once, last. Returns the node that counted the link among its sources, if one did.
  virtual Node* sourceStopped(Link& /*link*/) noexcept { return nullptr; }

 protected:
  Listener() noexcept = default;
  ~Listener() = default;
};

/// Joins a listener, which owns it, to a node. Each keeps the other alive until the node stops.
struct Link {
  NodePtr source;
  boost::shared_ptr<Listener> listener;
  Link* next = nullptr;
  bool borrowed = false;  ///< The source is there to be helped, and is not ours to cancel.
};

/// The untyped half of a future's state. Tasks, continuations, combinators, promises and repeating
/// jobs are all nodes, and so share one way of finishing, cancelling and being waited for.
///
/// A node passes three marks, the first two in either order:
///  - *done*: its outcome is published, by whichever of its runner and a canceller comes first;
///  - *returned*: whoever claimed it has run or discarded its callable;
///  - *stopped*: it is both, and each of its sources has stopped.
///
/// Nothing here recurses along a chain of nodes: follow-ups go on an `Agenda`, and a node lets go
/// of its sources only when they have let go of theirs.
class Node : public TaskControl {
 public:
  ~Node() override = default;

  [[nodiscard]] Outcome outcome() const noexcept {
    return outcome_.load(std::memory_order_acquire);
  }
  [[nodiscard]] bool isDone() const noexcept { return outcome() != Outcome::pending; }
  [[nodiscard]] bool hasReturned() noexcept;
  /// Once it is done.
  [[nodiscard]] FailurePtr failure() const noexcept;

  /// The executor that it came from or is to run on; null for a promise.
  [[nodiscard]] const std::shared_ptr<ExecutorCore>& origin() const noexcept { return origin_; }
  [[nodiscard]] const Environment& environment() const noexcept;
  [[nodiscard]] NodePtr self() noexcept { return count_->share(*this); }

  // Before it is shared.
  /// Wraps the callable with the executor's `decorate`, if it has one.
  void decorate();
  void expectSources(std::size_t count) noexcept { active_ += static_cast<std::uint32_t>(count); }

  // Getting it run: dispatch.cpp.
  /// Says that the node now waits for nothing but its executor.
  void markLaunched() noexcept { launched_.store(true, std::memory_order_release); }
  [[nodiscard]] bool isWaitingToStart() const noexcept { return launched_.load() && !isClaimed(); }
  /// Offers `ticket` to an executor, and returns false if that does. An exception fails the node;
  /// only `boost::thread_interrupted` is also thrown on.
  bool dispatch(ExecutorCore& executor, Task& ticket, Admission how, Agenda* agenda = nullptr);
  /// The same, to its own executor and by that one's policy.
  void launch(Agenda* agenda = nullptr);
  std::exception_ptr run() noexcept final;
  void drop() noexcept final;

  // Ending it: node.cpp. These three need the claim.
  /// Runs the callable here and now, out of reach of interrupts.
  void runInline(Agenda& agenda) noexcept;
  /// Returns false if a cancellation was published first.
  bool finish(const FailurePtr& failure, Agenda& agenda) noexcept;
  /// Cancels every source. Their failures are dropped, unless `keepFailures` or they are `kept`.
  void cancelSources(bool mayInterrupt, Agenda& agenda, bool keepFailures = false,
                     const Failure* kept = nullptr) noexcept;

  bool cancel(bool mayInterrupt) noexcept;
  /// Cancels it only if nobody has claimed it, and, given `queue`, only out of that one's queue.
  bool cancelUnstarted(ExecutorCore* queue = nullptr) noexcept;
  /// For a node that has no callable. Publishes the stored result, unless it is claimed.
  bool deliverValue() noexcept;
  /// Fails it, unless it is claimed.
  bool deliverError(const std::exception_ptr& error, bool reportIfUnread = true) noexcept;
  /// Its timeout has passed.
  virtual void expire() noexcept;
  /// Its future has died, so a failure is to be reported.
  void abandon() noexcept;

  // The graph: links.cpp.
  /// Attaches `link`, whose source this is. If it is done, the listener hears so before this
  /// returns.
  void listen(Link& link, boost::shared_ptr<Listener> listener, Agenda& agenda) noexcept;
  /// Fills one of its own links after the fact. It must not be able to stop meanwhile.
  void addSource(Link& link, const NodePtr& source, Listener& listener) noexcept;
  /// Takes back one of `expectSources`.
  void sourceWithdrawn() noexcept { tellStopped(countSourceStopped()); }
  /// The source at `index`, if a waiter may help it; null at the end.
  [[nodiscard]] NodePtr sourceToHelp(std::size_t index) noexcept;
  void announceChange() noexcept;

  // Waiting: waiting.cpp.
  /// An interruption point. On a worker it may run what it waits for.
  void awaitDone();
  /// The same, for `Future::get`: spends the future, and returns if there is a value to take.
  void awaitValue();
  [[nodiscard]] bool awaitDoneUntil(TimePoint deadline);
  void awaitStopped();
  /// Throws if this thread holds up the in-order executor that the node is waiting for.
  void throwIfHeldUp() const;

  [[nodiscard]] bool hasFuture() const noexcept final { return true; }
  [[nodiscard]] bool owns(const ExecutorCore& executor) const noexcept final {
    return origin_.get() == &executor;
  }

 protected:
  explicit Node(std::shared_ptr<ExecutorCore> origin) noexcept : origin_(std::move(origin)) {}

  void noteBoostWaiter() noexcept { boostWaiter_.store(true, std::memory_order_relaxed); }
  /// For Boost's `wait` and `get`: waits with `lock` free.
  void awaitDone(BoostLock& lock);
  /// For Boost's `get`: returns, with `lock` free, if there is a value to take.
  void awaitValue(BoostLock& lock);
  bool abort(const FailurePtr& failure, bool mayInterrupt, Agenda& agenda) noexcept;

 private:
  friend Agenda;
  template <class S>
  friend class Counted;

  /// What becomes of its sources once it is done.
  enum class Sources : std::uint8_t { leave, cancel, interrupt };

  /// What is left to do, as it stood when the outcome was published.
  struct FollowUp {
    Link* listeners;
    Sources sources;
    bool boostContinues;
  };

  virtual BoostStateBase& boostState() noexcept = 0;
  /// Calls the callable, and stores its result.
  virtual void invoke() {}
  /// Destroys the callable, run or not. Called once, by the claimer, before it publishes.
  virtual void discardCallable() noexcept {}
  /// False if that is certain to run none of the user's code.
  [[nodiscard]] virtual bool callableHasDestructor() const noexcept { return true; }
  virtual void discardResult() noexcept = 0;
  /// Called after a cancellation has been published.
  virtual void cancelled() noexcept {}
  /// Its sources. The span never changes.
  virtual std::span<Link> links() noexcept { return {}; }
  /// Whether a waiter may look through it.
  [[nodiscard]] virtual bool isTransparent() const noexcept { return true; }

  // run() and cancel() are flattened, since each is otherwise a dozen small calls. What is marked
  // noinline is off their usual path.
  [[nodiscard]] BoostLock locked() noexcept { return BoostLock(boostState().mutex); }
  FailurePtr runCallable(bool interruptible, Agenda& agenda) noexcept;
  FailurePtr attempt(TaskFrame& frame) noexcept;
  void dropCallable() noexcept;
  void dropUnrunCallable() noexcept;
  [[gnu::noinline]] void interruptRunner(BoostLock lock) noexcept;
  bool publish(const FailurePtr& failure) noexcept;
  bool endClaim(BoostLock lock, const FailurePtr& failure, Agenda& agenda,
                Sources sources = Sources::leave) noexcept;
  [[nodiscard]] FollowUp followUpFor(Sources sources) noexcept;
  [[gnu::noinline]] void followUp(const FollowUp& todo, Agenda& agenda) noexcept;
  [[gnu::noinline]] void unpin() noexcept;
  Link* countSourceStopped() noexcept;
  Link* detachIfStopped(BoostLock lock) noexcept;
  static void tellStopped(Link* links) noexcept;

  // Written once under the lock. The release publishes the result or failure_ to outcome().
  std::atomic<Outcome> outcome_{Outcome::pending};
  // Stored before announceChange(), so a waiter that misses it is told to look again.
  std::atomic<bool> launched_{false};
  // Stored before the waiter takes the lock, so publish() sees it or the waiter sees the outcome.
  std::atomic<bool> boostWaiter_{false};

  // Guarded by the mutex of Boost's half of the state.
  bool returned_ : 1 = false;
  bool abandoned_ : 1 = false;
  bool shedding_ : 1 = false;      // Its sources have been cancelled, as any later one will be,
  bool interrupting_ : 1 = false;  // and this is how.
  std::uint32_t active_ = 1;       // Its callable until returned, and each source until stopped.
  std::uint32_t pins_ = 1;         // Its follow-up until made, and each walk along listeners_.
  Link* listeners_ = nullptr;      // Added at the front; detached when both counts reach zero.
  WaitList waiters_;
  const Failure* failure_ = nullptr;  // Owned by Boost's half.

  // While its callable runs. Cleared under that mutex, and set without: see runCallable().
  std::atomic<TaskFrame*> frame_{nullptr};

  const std::shared_ptr<ExecutorCore> origin_;
  SharedCount* count_ = nullptr;  // Set by makeState(), which makes every node.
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
