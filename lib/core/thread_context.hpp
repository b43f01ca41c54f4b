#pragma once

#include <rota/core/clock.hpp>
#include <rota/core/detail/boost_config.hpp>

#include <boost/thread/thread_only.hpp>

#include <functional>
#include <stop_token>
#include <utility>

#include "core/interruption.hpp"
#include "core/mutex.hpp"
#include "core/parker.hpp"

namespace rota::detail {

class TaskFrame;

/// What the library knows about a thread of its own: a worker, or a timer thread.
/// Lives on that thread's stack, and keeps interruption off except inside a task's callable.
class ThreadContext {
 public:
  enum class Role { worker, timer };

  /// `thread` is null if the thread is never to be interrupted. `stop` fires on `shutdownNow`.
  ThreadContext(Role role, Parker& parker, Clock& clock, boost::thread* thread = nullptr,
                std::stop_token stop = {}) noexcept;
  ThreadContext(const ThreadContext&) = delete;
  ThreadContext& operator=(const ThreadContext&) = delete;
  ~ThreadContext() { instance = nullptr; }

  /// Null on a thread that the library did not start.
  static ThreadContext* current() noexcept { return instance; }

  [[nodiscard]] Role role() const noexcept { return role_; }
  [[nodiscard]] Parker& parker() const noexcept { return parker_; }
  [[nodiscard]] Clock& clock() const noexcept { return clock_; }
  [[nodiscard]] const std::stop_token& stopToken() const noexcept { return stop_; }

  /// Calls `callable` with interruption on. It must be off before, and is off after.
  template <class Callable>
  void callInterruptibly(const Callable& callable) {
    outermost_.liftFor(callable);
  }

  /// Interrupts the thread if `shutdownNow` has been called.
  void interruptIfStopping() noexcept;

 private:
  friend TaskFrame;

  void interrupt() noexcept;

  static constinit thread_local ThreadContext* instance;

  const Role role_;
  Parker& parker_;
  Clock& clock_;
  boost::thread* const thread_;
  const std::stop_token stop_;
  const LastingNoInterruption outermost_;

  // The frame that an interrupt of this thread would reach. Cancellers read it under the mutex, and
  // this thread writes it under the mutex whenever a canceller could know of any of its frames.
  //
  // Gain: with a full mutex here, Boost's taken at each nested frame and the tree's for its root,
  // the small loop costs 1.1 times as much.
  BriefMutex mutex_;
  TaskFrame* target_ = nullptr;
};

/// Starts a thread that runs none of the user's tasks. It blocks every asynchronous signal and has
/// the process's usual settings, whoever starts it. `body` is destroyed on that thread.
[[nodiscard]] boost::thread startOwnThread(std::function<void()> body);

}  // namespace rota::detail
