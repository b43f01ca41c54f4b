// Which thread serves the timeouts on each clock.

#include <map>
#include <utility>

#include "core/immortal.hpp"
#include "platform/thread_exit.hpp"
#include "timer/timer_thread.hpp"

namespace rota::detail {
namespace {

struct TimeoutThreads {
  std::shared_ptr<TimerThread> real;
  std::map<const Clock*, std::weak_ptr<TimerThread>> manual;
};

constinit Mutex timeoutThreadsMutex;
[[maybe_unused]] const bool timeoutThreadsSurviveFork = holdAcrossFork<timeoutThreadsMutex>();

TimeoutThreads& timeoutThreads() noexcept ROTA_REQUIRES(timeoutThreadsMutex) {
  static const Immortal<TimeoutThreads> threads;
  return *threads;
}

/// A pointer whose last copy ends the thread.
std::shared_ptr<TimerThread> endingHandleOf(std::shared_ptr<TimerThread> timers) {
  TimerThread* const address = timers.get();
  return {address, [owner = std::move(timers)](TimerThread*) mutable {
            const std::shared_ptr<TimerThread> last = std::move(owner);
            if (!last->isForked()) {
              last->stop();
              last->join();
            }
          }};
}

// A thread must not outlive its code. But a step that blocks it must not keep a process from
// exiting either.
ROTA_AT_UNLOAD void endRealTimeouts() {
  if (anyExitIsAwaited()) {
    return;
  }
  std::shared_ptr<TimerThread> timers;
  {
    const Lock lock(timeoutThreadsMutex);
    if (std::shared_ptr<TimerThread>& real = timeoutThreads().real; real && !real->isForked()) {
      timers = std::move(real);
    }
  }
  if (timers) {
    timers->stop();
    timers->join(realDeadline(std::chrono::seconds(1)));
  }
}

}  // namespace

std::shared_ptr<TimerThread> TimerThread::forTimeouts(const std::shared_ptr<Clock>& clock) {
  const Lock lock(timeoutThreadsMutex);
  TimeoutThreads& threads = timeoutThreads();
  if (clock == Clock::real()) {
    // One that was inherited through fork() has no thread. That still counts as its owner.
    if (!threads.real || threads.real->isForked()) {
      threads.real = std::make_shared<TimerThread>(clock, "rota");
    }
    return threads.real;
  }
  std::shared_ptr<TimerThread> timers = threads.manual[clock.get()].lock();
  if (!timers) {
    std::erase_if(threads.manual, [](const auto& entry) { return entry.second.expired(); });
    timers = endingHandleOf(std::make_shared<TimerThread>(clock, "rota"));
    threads.manual[clock.get()] = timers;
  }
  return timers;
}

}  // namespace rota::detail
