#pragma once

#include <rota/core/detail/executor_core.hpp>
#include <rota/core/detail/wait_list.hpp>

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "service/member.hpp"

namespace rota::detail {

/// An executor with no threads, which passes tasks to another and tracks each until it has
/// returned. A scope passes them on at once; a serial executor holds each until the one before has
/// returned.
class TaskGroup final : public ServiceCore {
 public:
  enum class Kind { scope, serial };

  TaskGroup(std::shared_ptr<ExecutorCore> target, Kind kind);

  bool admit(Task& task, Admission how) override;
  [[nodiscard]] const Environment& environment() const noexcept override {
    return target_->environment();
  }
  [[nodiscard]] bool isHeldUpByThisThread() const noexcept override;

  void shutdown() override;
  std::vector<Task> shutdownNow() override;
  bool awaitTermination(TimePoint deadline) override;
  bool awaitIdle(TimePoint deadline) override;
  void close() override;
  void disown() noexcept override;
  [[nodiscard]] bool isShutdown() const override;
  [[nodiscard]] bool isTerminated() const override;

 private:
  struct Entry;
  class Emptied;
  struct Prune {
    TaskGroup* group;
    void operator()() const noexcept;
  };
  using Lock = std::unique_lock<std::mutex>;

  [[nodiscard]] bool refuses(Admission how) const;
  void changed(Entry& entry) noexcept;
  void leave(Entry& entry) noexcept;
  void passNextInLine() noexcept;
  void cancelAll() noexcept;
  [[nodiscard]] bool thisThreadIsInside() const noexcept;
  /// Waits for every task that the calling thread is not itself inside.
  void awaitOthers(bool untilShutDown);

  const std::shared_ptr<ExecutorCore> target_;
  const Kind kind_;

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
