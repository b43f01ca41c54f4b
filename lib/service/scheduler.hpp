#pragma once

#include <rota/service/detail/delayed_task.hpp>
#include <rota/timer/job_options.hpp>

#include <atomic>
#include <memory>
#include <vector>

#include "pool/pool.hpp"
#include "service/figures.hpp"
#include "service/job_list.hpp"
#include "service/timer_rack.hpp"
#include "timer/stand_in.hpp"
#include "timer/timer_thread.hpp"

namespace rota::detail {

/// Contains a pool, and a timer thread that queues tasks there as they fall due, unless an idle
/// worker does so first.
///
/// The pending timers share a `Hold` on the pool and each job has one, so it keeps a worker for
/// them and outlasts `shutdown()` until they are gone. A timer's share goes before its task is
/// cancelled, since the captures may wait for the pool to terminate.
class Scheduler final : public ServiceCore, Figures, Sideline {
 public:
  /// `inOrder` is the pool's role.
  Scheduler(ThreadPoolOptions options, bool inOrder);

  /// The scheduler of a delayed task or a job.
  static Scheduler& of(const Node& node) noexcept {
    return static_cast<Scheduler&>(*node.origin());
  }

  [[nodiscard]] Pool& pool() noexcept { return pool_; }
  [[nodiscard]] JobList& jobList() noexcept { return jobs_; }
  [[nodiscard]] TimerRack& rack() noexcept { return rack_; }

  /// A hold for `node`; or none, having rejected it.
  [[nodiscard]] Hold holdFor(Node& node);
  /// `mayBeDue` is false if the caller has just seen that it is not, which spares a clock read. The
  /// caller keeps a reference to the timer.
  void arm(TimerPtr timer, Hold hold, bool mayBeDue = true);
  /// The usual way for one that is not due, which needs no hold of its own. Moves from `timer`
  /// unless it returns false, when the caller needs `arm`.
  ///
  /// Gain: without this and `selfToCancel`, the timers row costs 1.1 times as much.
  [[nodiscard]] bool armBesideOthers(TimerPtr& timer);
  /// Null if the timer was not pending.
  TimerPtr disarm(ScheduledTimer& timer) noexcept { return timers_->remove(timer); }

  [[nodiscard]] bool keepsDelayed() const noexcept { return keepsDelayed_.load(); }
  [[nodiscard]] bool keepsJobs() const noexcept { return keepsJobs_.load(); }
  /// False once it is ending its jobs.
  [[nodiscard]] bool jobsSurvive() const noexcept;
  void keepDelayed(bool keep);
  void keepJobs(bool keep);

  bool admit(Task& task, Admission how) override { return pool_.admit(task, how); }
  [[nodiscard]] const Environment& environment() const noexcept override {
    return pool_.environment();
  }
  [[nodiscard]] bool refusesNewTasks() const noexcept override { return isShutdown(); }
  [[nodiscard]] bool isClosing() const noexcept override { return pool_.isClosing(); }
  [[nodiscard]] Pool* ownPool() noexcept override { return &pool_; }
  [[nodiscard]] bool isHeldUpByThisThread() const noexcept override {
    return pool_.isHeldUpByThisThread();
  }

  void shutdown() override;
  std::vector<Task> shutdownNow() override;
  bool awaitTermination(TimePoint deadline) override;
  bool awaitIdle(TimePoint deadline) override;
  void close() override;
  void disown() noexcept override;
  [[nodiscard]] bool isShutdown() const override { return pool_.phase() != Phase::running; }
  [[nodiscard]] bool isTerminated() const override;

  [[nodiscard]] const Figures* figures() const noexcept override { return this; }
  [[nodiscard]] PoolStats stats() const override { return pool_.stats(); }
  [[nodiscard]] std::optional<std::vector<JobInfo>> jobs() const override;

 private:
  bool awaitChore(Worker& worker) noexcept override {
    return standIn_.await(worker.parker, worker.signalled);
  }
  void doChore() noexcept override { timers_->fireIfDue(); }
  void tidy() noexcept override { timers_->stop(); }
  [[nodiscard]] std::size_t delayed() const noexcept override { return timers_->size(); }

  [[nodiscard]] Hold holdSlowly(Node& node);
  [[nodiscard]] bool isDue(const Timer& timer) const noexcept;
  [[nodiscard]] bool survives(const ScheduledTimer& timer) const noexcept;
  [[nodiscard]] TimerRack::Spared sparedOnTheRack() const noexcept;
  void cancelWhatDoesNotSurvive() noexcept;

  Pool pool_;
  // Every timer there is a ScheduledTimer, but for the reusable ones, which are the rack's.
  const std::shared_ptr<TimerThread> timers_;
  StandIn standIn_;
  JobList jobs_;
  TimerRack rack_;

  // Each is written before the sweep that applies it, and read after a timer is added. The store's
  // mutex is between the two, so either the sweep finds the timer or its owner sees the change.
  std::atomic<bool> keepsDelayed_{true};
  std::atomic<bool> keepsJobs_{false};
  std::atomic<bool> closing_{false};
};

}  // namespace rota::detail
