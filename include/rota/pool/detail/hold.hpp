#pragma once

#include <utility>

namespace rota::detail {

struct PoolParts;

/// A promise that a task will be admitted later. While one lives, its pool
/// keeps a worker and does not terminate, except by `shutdownNow`. It does not keep the pool alive.
///
/// Each job, each coroutine and each worker that forks has one. Pending timers share one.
class Hold {
 public:
  Hold() noexcept = default;
  /// Only inside the producers' gate, under the pool's mutex, or beside another hold: that is how a
  /// worker that is about to retire comes to see it.
  explicit Hold(PoolParts& pool) noexcept;
  Hold(Hold&& other) noexcept : pool_(std::exchange(other.pool_, nullptr)) {}
  Hold& operator=(Hold&& other) noexcept {
    Hold(std::move(other)).swap(*this);
    return *this;
  }
  /// Not under the pool's mutex.
  ~Hold() {
    if (pool_ != nullptr) {
      release(*pool_);
    }
  }

  explicit operator bool() const noexcept { return pool_ != nullptr; }
  /// One more on the same pool, or none if this is none.
  [[nodiscard]] Hold another() const noexcept { return pool_ != nullptr ? Hold(*pool_) : Hold(); }

 private:
  void swap(Hold& other) noexcept { std::swap(pool_, other.pool_); }
  static void release(PoolParts& pool) noexcept;

  PoolParts* pool_ = nullptr;
};

}  // namespace rota::detail
