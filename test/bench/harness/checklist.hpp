#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "harness/harness.hpp"

namespace bench {

constexpr std::int64_t sumUpTo(std::int64_t last) {
  return last * (last + 1) / 2;
}

/// Waits for tasks numbered from 1, at the cost of one atomic operation each. Every task takes
/// its number off their sum, so a task that is lost or run twice leaves a remainder.
class Checklist {
 public:
  explicit Checklist(std::int64_t tasks) : remainder_(sumUpTo(tasks)) {}

  void tick(std::int64_t number) {
    if (remainder_.fetch_sub(number, std::memory_order_acq_rel) == number) {
      const std::lock_guard lock(mutex_);
      complete_ = true;
      completed_.notify_one();
    }
  }

  void await() {
    std::unique_lock lock(mutex_);
    const bool inTime =
        completed_.wait_for(lock, std::chrono::seconds(60), [this] { return complete_; });
    require(inTime && remainder_ == 0, "every task runs exactly once");
  }

 private:
  // On cache lines of their own, away from the producer's stack variables.
  alignas(64) std::atomic<std::int64_t> remainder_;
  alignas(64) std::mutex mutex_;
  std::condition_variable completed_;
  bool complete_ = false;
};

}  // namespace bench
