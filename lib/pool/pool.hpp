#pragma once

#include <rota/core/detail/executor_core.hpp>
#include <rota/core/detail/wait_list.hpp>
#include <rota/core/errors.hpp>
#include <rota/pool/stats.hpp>
#include <rota/pool/thread_pool_options.hpp>

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "core/environment.hpp"
#include "core/fork.hpp"
#include "core/gate.hpp"
#include "pool/idle_workers.hpp"
#include "pool/limits.hpp"
#include "pool/worker.hpp"
#include "queue/backlog.hpp"

namespace rota::detail {

/// The workers, queue and life cycle that every executor with threads of its own is built on.
///
/// A task's usual way through takes no lock of the pool's: its producer passes `producers_` and
/// pushes, and a worker passes `consumers_` and pops. Anything else is decided under `mutex_`,
/// which is let go before a thread is started or woken and before any of the user's code runs.
///
/// An accepted task always has a worker. A task enters the queue only while one exists, and the
/// last may not leave while the queue holds a task or a producer is inside its gate.
class Pool : public ServiceCore {
 public:
  /// States only move down this list, and may skip `shutdown` or `stop`.
  enum class State {
    running,     ///< Takes tasks and runs them.
    shutdown,    ///< After shutdown(): takes none, and runs what it has.
    stop,        ///< After shutdownNow(): runs nothing more, and has interrupted what was running.
    tidying,     ///< The workers are gone, and the terminated hook is running.
    terminated,  ///< The hook has returned.
  };
  using Reason = RejectedExecution::Reason;
  using Refusal = std::optional<Reason>;

  /// An `inOrder` pool has one worker, which never runs a task out of turn.
  explicit Pool(ThreadPoolOptions options, bool inOrder = false);
  ~Pool() override;

  [[nodiscard]] const Environment& environment() const noexcept final { return environment_; }

  // Letting tasks in: admission.cpp, rejection.cpp.
  bool admit(Task& task, Admission how) final;
  void taskWithdrawn() noexcept final;

  // Running a task for the worker that waits on it: running.cpp.
  /// The pool that the calling thread is taking tasks from, if any.
  [[nodiscard]] static Pool* ofThisWorker() noexcept;
  [[nodiscard]] bool isHeldUpByThisThread() const noexcept final;
  /// Returns false if it leaves the task in the queue, for a free worker or for `resume`.
  bool runForWaiter(TaskControl& task);
  /// While the result lives, `parker` is unparked whenever that answer may have changed.
  [[nodiscard]] WaitList::Enlisted<std::mutex> enlistHelper(Parker& parker) noexcept {
    return {helpers_, mutex_, parker};
  }

  // The life cycle: life_cycle.cpp.
  void shutdown() override;
  std::vector<Task> shutdownNow() override;
  void close() override;
  void disown() noexcept final;
  bool awaitTermination(TimePoint deadline) final;
  bool awaitIdle(TimePoint deadline) override;
  void pause();
  void resume();
  [[nodiscard]] State state() const noexcept { return state_.load(); }
  [[nodiscard]] bool isShutdown() const final { return state() != State::running; }
  [[nodiscard]] bool refusesNewTasks() const noexcept final { return isShutdown(); }
  [[nodiscard]] bool isTerminated() const final { return state() == State::terminated; }
  [[nodiscard]] bool isPaused() const;

  // Settings and figures: pool.cpp.
  [[nodiscard]] Limits limits() const;
  /// Applies `change` to a copy, and keeps that if it is valid.
  void changeLimits(const std::function<void(Limits&)>& change);
  [[nodiscard]] ThreadFactory threadFactory() const;
  void setThreadFactory(ThreadFactory factory);
  [[nodiscard]] RejectionPolicy rejectionPolicy() const;
  void setRejectionPolicy(RejectionPolicy policy);
  [[nodiscard]] virtual PoolStats stats() const;
  [[nodiscard]] std::vector<WorkerInfo> workers() const;
  [[nodiscard]] Backlog& backlog();

  // Starting threads: staffing.cpp.
  bool prestartCoreThread();

 protected:
  using Lock = std::unique_lock<std::mutex>;

  /// Promises that a task will be admitted later as `alreadyAccepted`. Until `release`, the pool
  /// keeps a worker and does not terminate, except by `shutdownNow`.
  [[nodiscard]] Refusal hold();
  /// Another hold, for a caller that has one or has the mutex.
  void holdAgain() noexcept { holds_.fetch_add(1); }
  void release() noexcept;

  void reject(Task& task, Reason reason);
  [[noreturn]] void throwRejection(Reason reason, const char* detail = "");

  /// Throws `std::logic_error` in the child of a fork, where a lock may be held for ever.
  void requireSameProcess() const;
  [[nodiscard]] bool isForked() const noexcept { return birth_.forked(); }
  [[nodiscard]] bool isOwnThread() const noexcept;

  /// Offered each sleep that has no keep-alive. It may spend that on the worker's parker, until the
  /// worker is signalled, and returns true to end the sleep early for a chore.
  virtual bool awaitChore(Worker& /*worker*/) noexcept { return false; }
  /// The worker counts as busy meanwhile, so nobody relies on it. If it has found a task instead,
  /// this is not called: a chore must be something that gets done without it.
  virtual void doChore() noexcept {}

  /// Called once, before the terminated hook.
  virtual void tidy() noexcept {}

 private:
  struct Hooks {
    std::function<void()> onThreadStart;
    std::function<void()> onThreadExit;
    std::function<void(const TaskInfo&)> beforeExecute;
    std::function<void(const TaskInfo&, std::exception_ptr)> afterExecute;
    std::function<void()> terminated;
  };

  [[nodiscard]] Lock locked() const;
  /// Recomputes the flags that the lock-free paths read.
  void refreshFlags() noexcept;

  // admission.cpp
  void prepare(Task& task, Admission how);
  bool enqueue(Task& task, Admission how);
  Refusal place(Task& task, Admission how);
  Refusal ensureWorker(Lock& lock, Admission how, Task* firstTask);
  bool enqueueUnlocked(Lock& lock, Task& task, Admission how);
  bool handOff(Lock& lock, Task& task);
  void announceRoom() noexcept;
  void dismissThoseHeld(const Lock& lock) noexcept;

  // rejection.cpp
  void runOnCaller(Task& task);
  void replaceOldest(Task& task);
  void blockForRoom(Task& task, Reason reason, Duration timeout);
  void discard(Task& task) noexcept;

  // staffing.cpp
  [[nodiscard]] std::size_t threadsBeforeQueueing() const noexcept;
  [[nodiscard]] bool mayStartWorker(std::size_t limit) const noexcept;
  bool startWorker(Lock& lock, std::size_t limit, Task* firstTask) noexcept;
  void startWorkersForBacklog(Lock& lock, std::size_t most) noexcept;
  void startWorkerForLateTask(Lock& lock) noexcept;
  static void threadMain(Worker& worker) noexcept;
  [[nodiscard]] bool hasSpareWorker() const noexcept;
  [[nodiscard]] bool mayTimeOut() const noexcept;
  [[nodiscard]] bool isFinished() const noexcept;
  bool tryRetire(Worker& worker, bool timedOut) noexcept;
  void finishExit(Worker& worker) noexcept;

  // waking.cpp
  enum class Rested { toSearch, forChore, retired };
  bool take(Task& task) noexcept;
  bool search(Worker& worker, Task& task) noexcept;
  bool spinForTask(Worker& worker, Task& task) noexcept;
  Rested rest(Worker& worker) noexcept;
  bool sleep(Worker& worker, std::optional<Duration> keepAlive) noexcept;
  void endSearch() noexcept;
  /// Makes sure that an idle worker, if there is one, is searching.
  void wakeOne() noexcept;
  void wakeAll(const Lock& lock) noexcept;
  void wakeAll() noexcept { wakeAll(Lock(mutex_)); }

  // running.cpp
  void work(Worker& worker) noexcept;
  void run(Worker& worker, Task& task) noexcept;
  void runStreak(Worker& worker, Task& task) noexcept;
  template <class Body>
  void observe(Worker& worker, const TaskControl* task, const Body& body) noexcept;
  /// Inside a handler: reports what escaped from a task with no future, and returns it.
  std::exception_ptr reportEscape(const TaskControl* task) const noexcept;

  // life_cycle.cpp
  void advanceTo(State target);
  void endPause(Lock& lock) noexcept;
  [[nodiscard]] bool holdsUpTermination() const;
  void tryTerminate(Lock& lock) noexcept;
  [[nodiscard]] bool isIdle() const noexcept;

  // The pool that started this thread, kept through its thread-local destructors, and its worker
  // for as long as that takes tasks.
  static constinit inline thread_local Pool* ownPool = nullptr;
  static constinit inline thread_local Worker* ownWorker = nullptr;

  // Guarded by mutex_. The limits come first, so that bad options throw before anything is made.
  mutable std::mutex mutex_;
  Limits limits_;
  std::shared_ptr<const ThreadFactory> factory_;
  RejectionPolicy rejection_;
  std::list<std::shared_ptr<Worker>> workers_;  // Those whose thread is still being made, too.
  std::size_t started_ = 0;                     // Those whose thread exists.
  std::size_t exiting_ = 0;                     // Threads that have left, but not yet their hook.
  std::size_t threadsNamed_ = 0;
  std::size_t staffingChanges_ = 0;  // Early retirements, ends of pauses and rises of the limits.
  bool paused_ = false;
  // A worker went to sleep with no keep-alive because of a hold, so release() must wake it.
  bool sleepsForHolds_ = false;
  bool sealed_ = false;       // Shut down, and every producer that got in before that has left.
  std::thread::id tidier_;    // The thread inside the terminated hook.
  boost::thread lastToExit_;  // Each exiting thread joins the one before, and close() the last.
  PoolStats history_;         // What no living worker counts.
  // Text, as ThreadSanitizer takes an exception that several threads share for a race.
  std::string startFailure_;
  WaitList stateChanged_;  // Termination, idleness, and a thread's start having been settled.
  WaitList roomMade_;      // Producers under the block policy, or waiting to hand off.
  WaitList helpers_;       // Workers that wait on a queued task which a free worker may yet take.

  // Written under mutex_, and read without it. A line of their own, which stays in every cache.
  alignas(cacheLine) std::atomic<State> state_{State::running};
  std::atomic<bool> open_{false};      // The flag of producers_: queueing is all that a task needs.
  std::atomic<bool> diverted_{false};  // The flag of consumers_: paused, stopped or overstaffed.

  // Never change.
  const ForkWitness birth_;
  const bool inOrder_;
  const bool timeTasks_;
  const bool growsFirst_;  // An idle or new worker is tried before the queue.
  const Environment environment_;
  const Hooks hooks_;
  const bool observed_;     // Whether every task needs more than to be run and counted.
  const bool runsStreaks_;  // Only the segmented store may be popped with interruption on.
  const unsigned mostSpinners_;

  // Thread-safe in themselves.
  std::stop_source stop_;
  Backlog backlog_;
  IdleWorkers idle_;
  Gate producers_;
  Gate consumers_;
  // Only a limit on wasted CPU, so it orders nothing.
  alignas(cacheLine) std::atomic<unsigned> spinners_{0};
  // See hold(). Raised inside producers_ or under mutex_, which is how tryRetire() comes to see it.
  alignas(cacheLine) std::atomic<std::size_t> holds_{0};
};

}  // namespace rota::detail
