#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "core/spin.hpp"

namespace rota::detail {

/// Lets a rare change wait out the threads that are inside a short, hot section.
///
/// The hot side takes a `Pass` and then reads a flag; the rare side writes the flag and then calls
/// `drain` or `isEmpty`. All four steps are sequentially consistent, so either the pass holder sees
/// the flag or the rare side sees the pass. Threads count on separate cache lines.
class Gate {
 public:
  class Pass {
   public:
    explicit Pass(Gate& gate) noexcept : inside_(gate.lanes_[laneOfThisThread()].inside) {
      inside_.fetch_add(1);
    }
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass() { inside_.fetch_sub(1, std::memory_order_release); }

   private:
    std::atomic<unsigned>& inside_;
  };

  [[nodiscard]] bool isEmpty() const noexcept {
    return std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.inside.load() == 0; });
  }

  /// Returns once every pass that was taken before the call has been given up.
  void drain() const noexcept {
    for (const Lane& lane : lanes_) {
      while (lane.inside.load() != 0) {
        std::this_thread::yield();
      }
    }
  }

 private:
  static constexpr unsigned laneCount = 16;

  struct alignas(cacheLine) Lane {
    std::atomic<unsigned> inside{0};
  };

  static unsigned laneOfThisThread() noexcept {
    static constinit std::atomic<unsigned> threadsSeen{0};  // Deals out lanes; orders nothing.
    static constinit thread_local unsigned lane = laneCount;
    if (lane == laneCount) {
      lane = threadsSeen.fetch_add(1, std::memory_order_relaxed) % laneCount;
    }
    return lane;
  }

  std::array<Lane, laneCount> lanes_{};
};

}  // namespace rota::detail
