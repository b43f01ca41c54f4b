#pragma once

#include <rota/core/detail/executor_core.hpp>
#include <rota/core/detail/wait_list.hpp>
#include <rota/core/errors.hpp>

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/fork.hpp"
#include "future/helping.hpp"
#include "service/member.hpp"

namespace rota::detail {

/// An executor with no threads, which passes tasks to another and tracks each until it has
/// returned. A scope passes them on at once; a serial executor holds each until the one before has
/// returned.
class TaskGroup final : public ServiceCore, public Line {
 public:
  enum class Kind { scope, serial };

  TaskGroup(std::shared_ptr<ExecutorCore> target, Kind kind);

  /// Cancelling the calling task cancels the group's from now on. Not the constructor's job, since
  /// the canceller's thread reads `weak_from_this()`, which is written after that has returned.
  void followCallingTask();

  bool admit(Task& task, Admission how) override;
  [[nodiscard]] const Environment& environment() const noexcept override {
    return target_->environment();
  }
  [[nodiscard]] bool refusesNewTasks() const noexcept override;
  [[nodiscard]] bool isHeldUpByThisThread() const noexcept override;

  void shutdown() override;
  std::vector<Task> shutdownNow() override;
  bool awaitTermination(TimePoint deadline) override;
  bool awaitIdle(TimePoint deadline) override;
  void close() override;
  void disown() noexcept override;
  [[nodiscard]] bool isShutdown() const override;
  [[nodiscard]] bool isTerminated() const override;

  [[nodiscard]] std::shared_ptr<Line> lastLine() noexcept override;
  [[nodiscard]] NodePtr headQueuedIn(const ExecutorCore& pool) noexcept override;
  [[nodiscard]] WaitList::Enlisted<std::mutex> enlist(Parker& parker) noexcept override {
    return {progressed_, mutex_, parker};
  }

 private:
  struct Entry final : Member, boost::enable_shared_from_this<Entry> {
    void sourceChanged(Link& /*link*/) noexcept override { group->changed(*this); }

    std::shared_ptr<TaskGroup> group;
    // Guarded by the group's mutex.
    Task ticket;  // While it is in line.
    bool cancelled = false;
  };
  class Emptied;
  struct Prune {
    TaskGroup* group;
    void operator()() const noexcept;
  };
  using Lock = std::unique_lock<std::mutex>;

  // Passing tasks on: task_group.cpp.
  /// For the user's calls. Throws in the child of a fork, where no task will ever return.
  [[nodiscard]] Lock locked() const;
  [[nodiscard]] bool refuses(Admission how, RejectedExecution::Reason reason) const;
  void changed(Entry& entry) noexcept;
  void leave(Entry& entry) noexcept;
  void passNextInLine() noexcept;
  /// Nothing may be in line.
  void cancelAll() noexcept;

  // Waiting for them: task_group_waiting.cpp.
  [[nodiscard]] bool thisThreadIsInside() const noexcept;
  /// Waits for every task that the calling thread is not itself inside.
  void awaitOthers(bool untilShutDown);

  const std::shared_ptr<ExecutorCore> target_;
  const Kind kind_;
  const ForkWitness birth_;

  mutable std::mutex mutex_;  // Guards the rest.
  Members passed_;            // Given to the target. A serial executor has at most one.
  Members inLine_;            // A serial executor's others.
  bool shutDown_ = false;
  bool pruned_ = false;  // Tasks are cancelled as they come.
  WaitList progressed_;  // Waiters that may have a task to run, or to stop waiting for.
  WaitList emptied_;     // All others.

  // Last, so that it is the first to go: its destructor waits out a callback that is running.
  std::optional<std::stop_callback<Prune>> onParentCancelled_;
};

}  // namespace rota::detail
