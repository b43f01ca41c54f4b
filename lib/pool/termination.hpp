#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include "pool/parts.hpp"

namespace rota::detail {

/// How many of a pool's threads have yet to end, `thread_local` destructors included. A thread says
/// so when it no longer keeps the pool alive, so this has a life of its own.
class LiveThreads {
 public:
  void add() noexcept { count_.fetch_add(1); }
  void remove() noexcept {
    if (count_.fetch_sub(1) == 1) {
      allEnded_.notifyAll();
    }
  }
  [[nodiscard]] bool any() const noexcept { return count_.load() > 0; }
  [[nodiscard]] Signal& allEnded() noexcept { return allEnded_; }

 private:
  std::atomic<std::size_t> count_{0};  // Taking it to zero publishes what the threads did.
  Signal allEnded_;
};

/// The end of a pool: its workers' exits, the terminated hook, and the waits for them.
class Termination {
 public:
  Termination(PoolParts& pool, std::function<void()> hook)
      : pool_(pool), hook_(std::move(hook)), threads_(std::make_shared<LiveThreads>()) {}
  Termination(const Termination&) = delete;
  Termination& operator=(const Termination&) = delete;
  ~Termination();

  [[nodiscard]] const std::shared_ptr<LiveThreads>& threads() const noexcept { return threads_; }

  /// The last thing that a retired worker does with its pool.
  void workerExits(Worker& worker) noexcept;
  /// Runs the hook, if the pool is sealed and its last worker has gone.
  void tryTerminate() noexcept;

  /// Whether the calling thread is inside the hook.
  [[nodiscard]] bool isRunningHook() const noexcept;
  /// Whether the hook has returned, and every thread has ended.
  [[nodiscard]] bool isOver() const noexcept;
  /// Waits for that, until a deadline in real time.
  bool await(TimePoint deadline);

 private:
  [[nodiscard]] boost::thread exchangeLastToExit(boost::thread next) noexcept;

  PoolParts& pool_;
  const std::function<void()> hook_;
  const std::shared_ptr<LiveThreads> threads_;
  std::atomic<std::thread::id> inHook_{};  // Only ever compared with the reader's own.

  Mutex mutex_;
  // Each exiting thread joins the one before, and await() the last.
  boost::thread lastToExit_ ROTA_GUARDED_BY(mutex_);
};

}  // namespace rota::detail
