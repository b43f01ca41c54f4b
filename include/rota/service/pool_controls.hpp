#pragma once

#include <rota/core/duration.hpp>
#include <rota/core/size.hpp>
#include <rota/future/task_handle.hpp>
#include <rota/pool/queue_view.hpp>
#include <rota/pool/rejection_policy.hpp>
#include <rota/pool/stats.hpp>
#include <rota/pool/thread_factory.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace rota {

/// What every executor with threads of its own can say about them. A base class only.
class PoolMonitor {
 public:
  [[nodiscard]] PoolStats stats() const;
  [[nodiscard]] std::vector<WorkerInfo> workers() const;
  [[nodiscard]] QueueView getQueue() const;

  [[nodiscard]] std::size_t getPoolSize() const { return stats().threads; }
  [[nodiscard]] std::size_t getActiveCount() const { return stats().active; }
  [[nodiscard]] std::size_t getLargestPoolSize() const { return stats().largestThreads; }
  [[nodiscard]] std::uint64_t getCompletedTaskCount() const { return stats().completed; }
  /// Completed, running and waiting.
  [[nodiscard]] std::uint64_t getTaskCount() const;

 protected:
  PoolMonitor() noexcept = default;
  PoolMonitor(const PoolMonitor&) noexcept = default;
  PoolMonitor& operator=(const PoolMonitor&) noexcept = default;
  ~PoolMonitor() = default;

  [[nodiscard]] virtual detail::Pool& pool() const = 0;
};

/// What a pool and a scheduler let you change while they run. A base class only.
/// A bad value throws `std::invalid_argument` and changes nothing.
class PoolControls : public PoolMonitor {
 public:
  [[nodiscard]] std::size_t getCorePoolSize() const;
  void setCorePoolSize(Size size);
  [[nodiscard]] std::size_t getMaximumPoolSize() const;
  void setMaximumPoolSize(Size size);
  /// Sets both at once, so that their order does not matter.
  void resize(Size core, Size maximum);

  [[nodiscard]] std::chrono::nanoseconds getKeepAliveTime() const;
  void setKeepAliveTime(Duration keepAlive);
  [[nodiscard]] bool allowsCoreThreadTimeOut() const;
  void allowCoreThreadTimeOut(bool allow);

  [[nodiscard]] ThreadFactory getThreadFactory() const;
  void setThreadFactory(ThreadFactory factory);
  [[nodiscard]] RejectionPolicy getRejectedExecutionHandler() const;
  void setRejectedExecutionHandler(RejectionPolicy policy);

  /// Returns false if every core thread has started, or this one could not.
  bool prestartCoreThread();
  /// Returns how many it started.
  std::size_t prestartAllCoreThreads();

  /// No task leaves the queue until `resume` or `shutdown`; running ones go on. Tasks are still
  /// accepted while the queue has room.
  void pause();
  void resume();
  [[nodiscard]] bool isPaused() const;

  /// Cancels the task if it is still waiting in this executor, and says whether it was.
  bool remove(const TaskHandle& task);
  /// Frees the queue's storage for tasks that were cancelled. It may stall the pool.
  void purge();

 protected:
  PoolControls() noexcept = default;
  PoolControls(const PoolControls&) noexcept = default;
  PoolControls& operator=(const PoolControls&) noexcept = default;
  ~PoolControls() = default;
};

}  // namespace rota
