#pragma once

#include <rota/future/detail/node.hpp>

#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "core/parker.hpp"

namespace rota::detail {

/// An executor that passes its tasks to another, and may hold each back until its turn.
class Line {
 public:
  /// Of the lines that a task of this executor stands in, the nearest to the threads; null if none.
  [[nodiscard]] virtual std::shared_ptr<Line> lastLine() noexcept = 0;
  /// The task whose turn it is, if that is in the queue of `pool`.
  [[nodiscard]] virtual NodePtr headQueuedIn(const ExecutorCore& pool) noexcept = 0;
  /// Unparks `parker` whenever that may have changed.
  [[nodiscard]] virtual WaitList::Enlisted<std::mutex> enlist(Parker& parker) noexcept = 0;

 protected:
  ~Line() = default;
};

/// What one waiting thread knows of its pool, and of the lines that its tasks stand in. To wait for
/// a task in line is to wait for those ahead of it.
class Helper {
 public:
  Helper(const ExecutorCore* pool, Parker& parker) noexcept : pool_(pool), parker_(parker) {}

  /// Null unless the thread is a worker.
  [[nodiscard]] const ExecutorCore* pool() const noexcept { return pool_; }
  /// Notes an awaited task, in case it is standing in a line. No lock may be held.
  void awaits(const NodePtr& task);
  /// A queued task that is ahead of one of those; null if none is.
  [[nodiscard]] NodePtr nextQueuedAhead() noexcept;

 private:
  struct Watched {
    Watched(std::shared_ptr<Line> watched, Parker& parker) noexcept
        : line(std::move(watched)), enlisted(line->enlist(parker)) {}

    std::shared_ptr<Line> line;
    WaitList::Enlisted<std::mutex> enlisted;
    std::vector<NodePtr> tasks;
  };

  const ExecutorCore* const pool_;
  Parker& parker_;
  std::list<Watched> lines_;
};

/// Something that a thread waits for, and that tasks stand behind.
class Awaited {
 public:
  Awaited(const Awaited&) = delete;
  Awaited& operator=(const Awaited&) = delete;

  [[nodiscard]] virtual bool isOver() = 0;

  /// One of those tasks that is in the queue of the helper's pool; null if none is.
  [[nodiscard]] virtual NodePtr nextQueuedFor(Helper& helper) = 0;

 protected:
  Awaited() noexcept = default;
  ~Awaited() = default;
};

/// Waits until `awaited` is over. A worker meanwhile runs those of its tasks that no other worker
/// is free to take. The caller sees to it that `parker` is unparked when either answer may have
/// changed.
void awaitHelping(Awaited& awaited, Parker& parker);

}  // namespace rota::detail
