#pragma once

#include <rota/core/detail/task_control.hpp>

#include "pool/fork_board.hpp"
#include "queue/backlog.hpp"

namespace rota::detail {

struct PoolParts;

/// All the work that a pool's workers can take. Every look for work, and every check on whether to
/// wake a worker, goes through here. Thread-safe, and takes no lock of the pool's on the usual way.
///
/// Tasks come first. Forks, which no pause holds back, are on a board of their own.
class WorkSource final : public TaskQueue {
 public:
  WorkSource(PoolParts& pool, ExecutorCore& owner, const WorkQueue& queue)
      : TaskQueue(owner), pool_(pool), backlog_(queue, *this) {}

  /// Inside the producers' gate. Moves from `task`, unless there is no room or it throws.
  [[nodiscard]] bool offer(Task& task, bool pastCapacity);
  /// After a task was queued. Sees to it that an idle worker, if there is one, is searching
  /// or keeping watch.
  void announce() noexcept;

  /// Fails while the workers are diverted.
  [[nodiscard]] bool take(Task& task) noexcept;
  /// Whether `take` would succeed, were they not. If this misses a task, then whoever queued that
  /// has yet to `announce` it.
  [[nodiscard]] bool hasTasks() const noexcept { return backlog_.hasNext(); }
  /// Whether there is nothing at all, even half queued or dead.
  [[nodiscard]] bool isDrained() const noexcept { return backlog_.isDrained(); }

  /// Whether each task must pass the observer, for now.
  [[nodiscard]] bool isTraced() const noexcept;

  // The backlog's, with the wake-ups that they call for.
  void purge();
  [[nodiscard]] Task evictOldest();
  void trim() noexcept { backlog_.trim(); }
  /// For `shutdownNow`, once nobody can add to the queue. False when it is empty.
  [[nodiscard]] bool takeLeftover(Task& task) noexcept;

  [[nodiscard]] const Backlog& backlog() const noexcept { return backlog_; }
  [[nodiscard]] ForkBoard& forks() noexcept { return forks_; }

 private:
  void taskWithdrawn(const TaskControl& task) noexcept override;
  void announceRoom() noexcept;
  void announceWhatWasMoved() noexcept;

  PoolParts& pool_;
  Backlog backlog_;
  ForkBoard forks_;
};

}  // namespace rota::detail
