#pragma once

#include <rota/pool/thread_pool_options.hpp>
#include <rota/service/executor_service.hpp>
#include <rota/service/pool_controls.hpp>

namespace rota {

/// A pool of threads that takes tasks from a queue. Threads start as tasks arrive.
class ThreadPoolExecutor final : public ExecutorService, public PoolControls {
 public:
  ThreadPoolExecutor() : ThreadPoolExecutor(ThreadPoolOptions{}) {}
  /// A bad option throws `std::invalid_argument`.
  explicit ThreadPoolExecutor(ThreadPoolOptions options);
  /// For the library, which alone can make the argument.
  explicit ThreadPoolExecutor(View view) noexcept : ExecutorService(view) {}

 private:
  [[nodiscard]] detail::Pool& pool() const override;
};

/// One thread that runs tasks in order. A task that waits for a later one gets `std::system_error`.
class SingleThreadExecutor final : public ExecutorService, public PoolMonitor {
 public:
  SingleThreadExecutor() : SingleThreadExecutor(ThreadPoolOptions{}) {}
  /// A size other than 1, or a priority queue, throws `std::invalid_argument`.
  explicit SingleThreadExecutor(ThreadPoolOptions options);
  /// For the library, which alone can make the argument.
  explicit SingleThreadExecutor(View view) noexcept : ExecutorService(view) {}

 private:
  [[nodiscard]] detail::Pool& pool() const override;
};

}  // namespace rota
