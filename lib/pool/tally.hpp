#pragma once

#include <rota/pool/stats.hpp>

#include <algorithm>
#include <array>
#include <atomic>

namespace rota::detail {

/// A figure that one thread at a time adds to and any may read, so it needs no locked instruction.
/// A reader that wants it exact first sees the worker idle, or takes the pool's mutex after it.
template <class Number>
class Figure {
 public:
  void add(Number amount) noexcept { value_.store(get() + amount, std::memory_order_relaxed); }
  [[nodiscard]] Number get() const noexcept { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<Number> value_{};
};

class LiveHistogram {
 public:
  void record(std::chrono::nanoseconds duration) noexcept {
    const auto bucket =
        std::ranges::lower_bound(Histogram::bounds, duration) - Histogram::bounds.begin();
    buckets_[static_cast<std::size_t>(bucket)].add(1);
    seconds_.add(std::chrono::duration<double>(duration).count());
  }

  void add(const LiveHistogram& other) noexcept {
    for (std::size_t i = 0; i < buckets_.size(); ++i) {
      buckets_[i].add(other.buckets_[i].get());
    }
    seconds_.add(other.seconds_.get());
  }

  void addTo(Histogram& total) const noexcept {
    for (std::size_t i = 0; i < buckets_.size(); ++i) {
      const std::uint64_t count = buckets_[i].get();
      total.buckets[i] += count;
      total.count += count;
    }
    total.sum += std::chrono::duration<double>(seconds_.get());
  }

 private:
  std::array<Figure<std::uint64_t>, Histogram::bounds.size() + 1> buckets_;
  Figure<double> seconds_;
};

/// What one worker has done.
struct Tally {
  Figure<std::uint64_t> completed;
  Figure<std::uint64_t> failed;
  LiveHistogram queueWait;
  LiveHistogram runTime;

  void add(const Tally& other) noexcept {
    completed.add(other.completed.get());
    failed.add(other.failed.get());
    queueWait.add(other.queueWait);
    runTime.add(other.runTime);
  }

  void addTo(PoolStats& total) const noexcept {
    total.completed += completed.get();
    total.failed += failed.get();
    if (total.queueWait && total.runTime) {
      queueWait.addTo(*total.queueWait);
      runTime.addTo(*total.runTime);
    }
  }
};

}  // namespace rota::detail
