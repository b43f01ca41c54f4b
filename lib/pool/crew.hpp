#pragma once

#include <rota/core/processors.hpp>
#include <rota/pool/stats.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "pool/limits.hpp"
#include "pool/worker.hpp"

namespace rota::detail {

/// A pool's workers, and how many it should have. Not thread-safe.
///
///     reserve --> starting --enlist--> on duty --retire--> exiting --exited--> gone
///                    '--release--> gone
///
/// A worker keeps its index while it is on duty, and a new one takes the lowest that is free. So
/// the indices spread workers evenly over the lanes of the `ForkBoard`.
class Crew {
 public:
  Crew(const Limits& limits, bool growsFirst)
      : limits_(limits),
        growsFirst_(growsFirst),
        processors_(growsFirst ? availableProcessors() : 0) {}

  [[nodiscard]] const Limits& limits() const noexcept { return limits_; }
  void setLimits(const Limits& limits) noexcept;
  /// How many threads the pool starts before it lets a task wait.
  [[nodiscard]] std::size_t threadsBeforeQueueing() const noexcept {
    return growsFirst_ ? limits_.maximum : limits_.core;
  }

  /// How many it starts for forks. A cached pool has no core size to go by.
  [[nodiscard]] std::size_t threadsForForks() const noexcept {
    return limits_.core > 0 ? limits_.core : std::min(limits_.maximum, processors_);
  }

  [[nodiscard]] std::size_t starting() const noexcept { return starting_; }
  [[nodiscard]] std::size_t onDuty() const noexcept { return onDuty_; }
  /// What the limits apply to.
  [[nodiscard]] std::size_t size() const noexcept { return starting_ + onDuty_; }
  [[nodiscard]] bool anyExiting() const noexcept { return exiting_ > 0; }

  /// Counts what could leave a task that is on its way to the queue without a thread that it is
  /// entitled to: early retirements, rises of the limits, and ends of pauses.
  [[nodiscard]] std::size_t changes() const noexcept { return changes_; }
  void noteChange() noexcept { ++changes_; }

  void reserve() noexcept { ++starting_; }
  void release() noexcept;
  /// Throws `std::bad_alloc`, changing nothing.
  void enlist(const std::shared_ptr<Worker>& worker);
  void retire(Worker& worker) noexcept;
  void exited() noexcept;

  template <class Visit>
  void forEach(const Visit& visit) const {
    for (const std::shared_ptr<Worker>& worker : slots_) {
      if (worker) {
        visit(*worker);
      }
    }
  }

  /// The tasks that its workers have run, past and present.
  [[nodiscard]] std::uint64_t completed() const noexcept;
  /// The most that any one of them has run since it last lay down.
  [[nodiscard]] std::uint64_t longestRun() const noexcept;

  /// Adds the figures of its workers, past and present, and takes the coroutines that they are
  /// running from those that are `suspended`.
  void addTo(PoolStats& stats) const noexcept;

 private:
  Limits limits_;
  const bool growsFirst_;
  const std::size_t processors_;
  std::vector<std::shared_ptr<Worker>> slots_;
  std::size_t noneFreeBelow_ = 0;
  std::size_t starting_ = 0;
  std::size_t onDuty_ = 0;
  std::size_t exiting_ = 0;
  std::size_t largest_ = 0;
  std::size_t changes_ = 0;
  Tally retired_;
};

}  // namespace rota::detail
