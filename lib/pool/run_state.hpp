#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <utility>

#include "core/assert.hpp"
#include "core/gate.hpp"

namespace rota::detail {

class Decision;

/// Phases only move down this list, and may skip `shutdown` or `stop`.
enum class Phase {
  running,     ///< Takes tasks and runs them.
  shutdown,    ///< After shutdown(): takes none, and runs what it has.
  stop,        ///< After shutdownNow(): has interrupted its tasks, and only unwinds coroutines.
  tidying,     ///< The workers are gone, and the terminated hook is running.
  terminated,  ///< The hook has returned.
};

/// Whether a pool takes tasks and runs them: its phase, its pause, its holds, and the two gates
/// that let producers and workers learn of a change without taking a lock.
///
/// A member that takes a `Decision` needs the pool's mutex, which that proves.
class RunState {
 public:
  [[nodiscard]] Phase phase() const noexcept { return phase_.load(); }
  [[nodiscard]] bool isRunning() const noexcept { return phase() == Phase::running; }

  /// Never goes back.
  void advanceTo(const Decision& /*locked*/, Phase target) noexcept {
    ROTA_ASSERT(target != Phase::running);
    ROTA_ASSERT(target != Phase::tidying || (sealed_ && phase() < Phase::tidying));
    ROTA_ASSERT(target != Phase::terminated || phase() == Phase::tidying);
    phase_.store(std::max(phase(), target));
  }

  /// Sealed: shut down, and every producer that got in before that has left.
  [[nodiscard]] bool isSealed(const Decision& /*locked*/) const noexcept { return sealed_; }
  void seal(const Decision& /*locked*/) noexcept {
    ROTA_ASSERT(!isRunning());
    sealed_ = true;
  }

  [[nodiscard]] bool isPaused(const Decision& /*locked*/) const noexcept { return paused_; }
  /// Returns whether it was paused. Only a running pool can be.
  bool setPaused(const Decision& /*locked*/, bool paused) noexcept {
    return std::exchange(paused_, paused && isRunning());
  }

  /// Paused; or stopped, with tasks in the queue that `shutdownNow` has yet to take back.
  [[nodiscard]] bool isHalted(const Decision& /*locked*/) const noexcept {
    return paused_ || (phase() >= Phase::stop && !cleared_);
  }
  /// From now on the queue holds only resumptions.
  void markCleared(const Decision& /*locked*/) noexcept {
    ROTA_ASSERT(phase() >= Phase::stop);
    cleared_ = true;
  }

  /// Open: queueing is all that a task needs. This is the flag of the producers' gate.
  [[nodiscard]] bool isOpen(std::memory_order order = std::memory_order_seq_cst) const noexcept {
    return open_.load(order);
  }
  /// Diverted: halted or overstaffed. This is the flag of the consumers' gate.
  [[nodiscard]] bool isDiverted(
      std::memory_order order = std::memory_order_seq_cst) const noexcept {
    return diverted_.load(order);
  }
  /// Whether a fork may be worth a new thread. It only spares the asker a `Decision`.
  [[nodiscard]] bool hasRoomForThieves() const noexcept { return roomForThieves_.load(); }
  /// The crew's figure, and at least one. It only sizes a loop's blocks, so it orders nothing.
  [[nodiscard]] std::size_t threadsForForks() const noexcept {
    return threadsForForks_.load(std::memory_order_relaxed);
  }
  void setThreadsForForks(const Decision& /*locked*/, std::size_t workers,
                          std::size_t wanted) noexcept {
    roomForThieves_.store(workers < wanted);
    threadsForForks_.store(std::max<std::size_t>(wanted, 1), std::memory_order_relaxed);
  }
  void setFlags(const Decision& locked, bool fullyStaffed, bool overstaffed) noexcept {
    open_.store(isRunning() && fullyStaffed);
    diverted_.store(isHalted(locked) || overstaffed);
  }

  [[nodiscard]] Gate& producers() noexcept { return producers_; }
  [[nodiscard]] Gate& consumers() noexcept { return consumers_; }

  // The count behind `Hold`.
  [[nodiscard]] bool isHeld() const noexcept { return holds_.load() > 0; }
  void addHold() noexcept { holds_.fetch_add(1); }
  /// Returns whether that was the last.
  [[nodiscard]] bool dropHold() noexcept {
    const std::size_t before = holds_.fetch_sub(1);
    ROTA_ASSERT(before > 0);
    return before == 1;
  }
  /// A worker is going to sleep with no keep-alive because of a hold.
  void stayForHolds(const Decision& /*locked*/) noexcept { stayedForHolds_ = true; }
  /// After the last hold: whether the sleepers must think again.
  [[nodiscard]] bool someoneStayedForHolds(const Decision& /*locked*/) noexcept {
    return std::exchange(stayedForHolds_, false) || !isRunning();
  }

 private:
  bool paused_ = false;
  bool sealed_ = false;
  bool cleared_ = false;
  bool stayedForHolds_ = false;

  // Written under the mutex, and read without it. A line of their own, which stays in every cache.
  alignas(cacheLine) std::atomic<Phase> phase_{Phase::running};
  std::atomic<bool> open_{false};
  std::atomic<bool> diverted_{false};
  std::atomic<bool> roomForThieves_{true};
  std::atomic<std::size_t> threadsForForks_{1};

  Gate producers_;
  Gate consumers_;
  alignas(cacheLine) std::atomic<std::size_t> holds_{0};  // Hold's constructor says who sees it.
};

}  // namespace rota::detail
