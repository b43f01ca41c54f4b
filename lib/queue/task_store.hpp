#pragma once

#include <rota/core/task.hpp>

#include <cstddef>
#include <functional>
#include <list>
#include <memory>

namespace rota::detail {

/// Unbounded storage for tasks, safe for any number of threads. It knows nothing of capacity,
/// cancellation or sleeping workers, and never moves a user's callable under a lock.
class TaskStore {
 public:
  using Visitor = std::function<void(const Task&)>;
  using Filter = bool (*)(const Task&);

  TaskStore() = default;
  TaskStore(const TaskStore&) = delete;
  TaskStore& operator=(const TaskStore&) = delete;
  virtual ~TaskStore() = default;

  /// Moves from `task`, unless it throws. The waking protocol rests on this: of one thread that
  /// pushes and then reads, and another that writes and then calls `hasNext`, at least one sees the
  /// other, provided that their own read and write are sequentially consistent.
  virtual void push(Task& task) = 0;

  /// Moves the next task into `task`, which is empty.
  [[nodiscard]] virtual bool pop(Task& task) noexcept = 0;

  /// Whether `pop` would succeed. May be false until the push of the next task, or an `extract` or
  /// `evict` that is moving it, has returned. So those who call these two wake a worker afterwards.
  [[nodiscard]] virtual bool hasNext() noexcept = 0;

  /// Exact when no call is in progress. Sequentially consistent with the count that `push` makes.
  [[nodiscard]] virtual std::size_t size() noexcept = 0;

  /// Visits the tasks in the order they would run, under a lock.
  virtual void forEach(const Visitor& visit) = 0;

  /// Moves up to `limit` matching tasks to the end of `into`, oldest first. If it throws, each task
  /// is in one place or the other.
  virtual void extract(Filter matches, std::size_t limit, std::list<Task>& into) = 0;

  /// The same for the oldest match alone, in constant time on average: `matches` is always the same
  /// filter, and a task that it has refused once is not offered to it again.
  virtual void evict(Filter matches, std::list<Task>& into) = 0;

  /// Gives back what a burst has left, if the store keeps any. Quick if it does not. May throw
  /// `std::bad_alloc`.
  virtual void trim() {}
};

std::unique_ptr<TaskStore> makeSegmentedStore();
std::unique_ptr<TaskStore> makeLockFreeStore();
std::unique_ptr<TaskStore> makeLockedStore();
std::unique_ptr<TaskStore> makePriorityStore();

}  // namespace rota::detail
