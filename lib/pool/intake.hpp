#pragma once

#include <rota/pool/detail/hold.hpp>

#include "pool/parts.hpp"
#include "pool/starter.hpp"

namespace rota::detail {

/// Gets a task into a pool: below the core size, to a new thread; else into the queue; if that is
/// full, to a new thread up to the maximum; else it is refused. Thread-safe.
///
/// An accepted task always has a worker. A task enters the queue only while one exists, and the
/// last may not leave while the queue holds a task or a producer is inside its gate.
class Intake {
 public:
  Intake(PoolParts& pool, Starter& starter, bool timesTasks) noexcept
      : pool_(pool),
        starter_(starter),
        timesTasks_(timesTasks),
        alwaysDresses_(timesTasks || pool.environment.decorate) {}

  /// Decorates and labels a task, once, before it is offered or placed.
  void prepare(Task& task, Admission how);

  /// The usual way, which takes no lock. False if the task needs `place`.
  [[nodiscard]] bool offer(Task& task, Admission how);

  /// Tries every way, and moves from `task` unless it is refused. The caller keeps the pool alive.
  [[nodiscard]] Refusal place(Task& task, Admission how);

  /// Whether it takes tasks and is fully staffed, as it was a moment ago.
  [[nodiscard]] bool isOpen() const noexcept {
    return !pool_.birth.forked() && pool_.run.isOpen(std::memory_order_relaxed);
  }
  /// The usual way to a hold, which takes no lock. None if the caller needs `takeHold`.
  [[nodiscard]] Hold holdIfOpen() noexcept;

  /// Tries every way, and fills in `hold` unless it is refused.
  [[nodiscard]] Refusal takeHold(Hold& hold, Admission how = Admission::byPolicy);

 private:
  /// What `decorate`, `timeTasks` and a trace each need.
  void dress(Task& task);
  template <class Secure>
  Refusal withWorker(Admission how, Task* firstTask, const Secure& secure);
  bool failsToStartFirst(Task* firstTask) noexcept;
  bool handOff(Task& task);
  void startForLateTask(std::size_t changesSeen) noexcept;

  PoolParts& pool_;
  Starter& starter_;
  const bool timesTasks_;
  const bool alwaysDresses_;
};

}  // namespace rota::detail
