#pragma once

#include <rota/service/detail/delayed_task.hpp>
#include <rota/timer/job_options.hpp>

#include <boost/intrusive/list.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "pool/pool.hpp"
#include "service/job.hpp"
#include "timer/timer_thread.hpp"

namespace rota::detail {

/// A pool, and a timer thread that queues tasks there as they fall due, unless an idle worker does
/// so first.
///
/// Each pending timer and each job has a hold on the pool, which so keeps a worker for them and
/// outlasts `shutdown()` until they are gone. Whoever takes a timer out of the store releases it,
/// and does so before cancelling the task, whose captures may wait for the pool to terminate.
class Scheduler final : public Pool {
 public:
  explicit Scheduler(ThreadPoolOptions options);

  /// The scheduler of a delayed task or a job.
  static Scheduler& of(const Node& node) noexcept {
    return static_cast<Scheduler&>(*node.origin());
  }

  /// Takes a hold for `node`, or rejects it and returns false.
  [[nodiscard]] bool holdFor(Node& node);
  using Pool::holdAgain;
  using Pool::isForked;
  using Pool::release;

  /// Takes over a hold, even if it throws.
  /// `mayBeDue` is false if the caller has just seen that it is not, which spares a clock read.
  void arm(boost::shared_ptr<DelayedTask> task, bool mayBeDue = true);
  /// Returns false if the timer was not pending.
  bool disarm(Timer& timer) noexcept;

  void enroll(Job& job) noexcept;
  void unenroll(Job& job) noexcept;
  [[nodiscard]] std::vector<JobInfo> jobs() const;

  [[nodiscard]] bool keepsDelayed() const noexcept { return keepsDelayed_.load(); }
  [[nodiscard]] bool keepsJobs() const noexcept { return keepsJobs_.load(); }
  void keepDelayed(bool keep);
  void keepJobs(bool keep);

  void shutdown() override;
  std::vector<Task> shutdownNow() override;
  void close() override;
  bool awaitIdle(TimePoint deadline) override;
  [[nodiscard]] PoolStats stats() const override;

 private:
  bool awaitChore(Worker& worker) noexcept override;
  void doChore() noexcept override;
  void tidy() noexcept override;
  [[nodiscard]] bool isDue(const Timer& timer) const noexcept;
  [[nodiscard]] bool jobsSurvive() const noexcept;
  [[nodiscard]] bool survives(const DelayedTask& task) const noexcept;
  void cancelWhatDoesNotSurvive() noexcept;

  const std::shared_ptr<TimerThread> timers_;

  // Each is written before the sweep that applies it, and read after a timer is added. The store's
  // mutex is between the two, so either the sweep finds the timer or its owner sees the change.
  std::atomic<bool> keepsDelayed_{true};
  std::atomic<bool> keepsJobs_{false};
  std::atomic<bool> closing_{false};

  mutable std::mutex jobsMutex_;  // Guards jobs_. A job leaves it before it can die.
  mutable boost::intrusive::list<Job> jobs_;
};

}  // namespace rota::detail
