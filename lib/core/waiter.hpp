#pragma once

#include <rota/core/detail/wait_observer.hpp>

#include <optional>

#include "core/interruption.hpp"
#include "core/parker.hpp"
#include "core/signal.hpp"
#include "core/thread_context.hpp"

namespace rota::detail {

/// The span of one wait. It tells the observers beneath it, and hides them from what runs
/// meanwhile. While the stack unwinds it turns interruption off, since a second exception would
/// abort.
class Waiting {
 public:
  explicit Waiting(WaitKind kind = WaitKind::forOthers) noexcept;
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting();

 private:
  std::optional<NoInterruption> quiet_;
  WaitObserver* const observers_;
};

/// A wait that may sleep. The library's own threads bring their parker, which their clock can see;
/// any other thread gets one for the occasion.
class Waiter {
 public:
  explicit Waiter(WaitKind kind = WaitKind::forOthers)
      : waiting_(kind),
        parker_(ThreadContext::current() != nullptr ? ThreadContext::current()->parker()
                                                    : own_.emplace()) {}

  [[nodiscard]] Parker& parker() const noexcept { return parker_; }

 private:
  const Waiting waiting_;
  std::optional<Parker> own_;
  Parker& parker_;
};

/// Watches `subject` until `done()`, or until a deadline in real time.
template <class Subject, class Predicate>
bool waitUntil(Subject& subject, TimePoint deadline, const Predicate& done) {
  if (done()) {
    return true;
  }
  const Waiter waiter;
  const Enlisted enlisted(subject, waiter.parker());
  while (!done()) {
    if (deadline != never && std::chrono::steady_clock::now() >= deadline) {
      return false;
    }
    waiter.parker().park(deadline);
  }
  return true;
}

}  // namespace rota::detail
