#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "core/spin.hpp"

namespace rota::detail {

/// Lets a rare change wait out the threads that are inside a short, hot section.
///
/// The hot side takes a `Pass` and then reads a flag; the rare side writes the flag and then calls
/// `drain` or `isEmpty`. All four steps are sequentially consistent, so either the pass holder sees
/// the flag or the rare side sees the pass.
///
/// While they last, each thread has a lane to itself, the same in every gate. It then shares no
/// cache line, and leaves with a plain store.
class Gate {
 public:
  class Pass {
   public:
    explicit Pass(Gate& gate) noexcept
        : lane_(laneOfThisThread()), inside_(gate.lanes_[lane_].inside) {
      inside_.fetch_add(1);
    }
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass() {
      if (lane_ == sharedLane) {
        inside_.fetch_sub(1, std::memory_order_release);
      } else {
        inside_.store(inside_.load(std::memory_order_relaxed) - 1, std::memory_order_release);
      }
    }

   private:
    const unsigned lane_;
    std::atomic<unsigned>& inside_;
  };

  [[nodiscard]] bool isEmpty() const noexcept {
    return std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.inside.load() == 0; });
  }

  /// Returns once every pass that was taken before the call has been given up.
  void drain() const noexcept {
    for (const Lane& lane : lanes_) {
      for (Backoff backoff; lane.inside.load() != 0;) {
        backoff.wait();
      }
    }
  }

 private:
  static constexpr unsigned sharedLane = 32;
  static constexpr unsigned noLane = sharedLane + 1;

  struct alignas(cacheLine) Lane {
    std::atomic<unsigned> inside{0};
  };

  static unsigned laneOfThisThread() noexcept {
    if (ownLane == noLane) [[unlikely]] {
      leaseLane();
    }
    return ownLane;
  }
  static void leaseLane() noexcept;

  static constinit inline thread_local unsigned ownLane = noLane;

  std::array<Lane, sharedLane + 1> lanes_{};
};

}  // namespace rota::detail
