#pragma once

#include <rota/core/detail/boost_config.hpp>

#include <boost/thread/condition_variable.hpp>
#include <boost/thread/mutex.hpp>
#include <boost/thread/thread_only.hpp>

#include <chrono>
#include <cstddef>
#include <thread>

namespace rota::test {

/// How long a test waits for something that must happen. Only a failing test ever waits it out.
inline constexpr std::chrono::seconds patience{30};

/// Polls for a state that the library settles into and does not announce.
template <class Predicate>
[[nodiscard]] bool eventually(const Predicate& holds) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return true;
}

/// Holds tasks until the test opens it. Declare it before the executor, and open it before that
/// dies.
class Gate {
 public:
  /// Counts the caller as arrived, and waits. An interruption point.
  void pass() {
    boost::unique_lock lock(mutex_);
    ++arrived_;
    changed_.notify_all();
    changed_.wait(lock, [this] { return open_; });
  }

  /// The same, for a task that takes no notice of interrupts.
  void passUninterrupted() {
    const boost::this_thread::disable_interruption quiet;
    pass();
  }

  /// A task that does nothing but pass.
  [[nodiscard]] auto task() {
    return [this] { pass(); };
  }

  [[nodiscard]] bool awaitArrivals(std::size_t count) {
    boost::unique_lock lock(mutex_);
    return changed_.wait_for(lock, boost::chrono::seconds(patience.count()),
                             [&] { return arrived_ >= count; });
  }

  void open() {
    const boost::lock_guard lock(mutex_);
    open_ = true;
    changed_.notify_all();
  }

 private:
  boost::mutex mutex_;  // Guards the rest.
  boost::condition_variable changed_;
  std::size_t arrived_ = 0;
  bool open_ = false;
};

}  // namespace rota::test
