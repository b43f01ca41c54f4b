#pragma once

#include <rota/core/detail/wait_list.hpp>

#include <optional>

#include "core/parker.hpp"
#include "core/thread_context.hpp"

namespace rota::detail {

/// The calling thread, about to wait. The library's own threads bring their parker, which their
/// clock can see; any other thread gets one for the occasion.
class Waiter {
 public:
  Waiter()
      : parker_(ThreadContext::current() != nullptr ? ThreadContext::current()->parker()
                                                    : own_.emplace()) {}

  [[nodiscard]] Parker& parker() const noexcept { return parker_; }

 private:
  std::optional<Parker> own_;
  Parker& parker_;
};

/// Waits on `list` until `done()`, which is called with `mutex` free, or until a real deadline.
template <class Mutex, class Predicate>
bool waitUntil(WaitList& list, Mutex& mutex, TimePoint deadline, const Predicate& done) {
  if (done()) {
    return true;
  }
  const Waiter waiter;
  const WaitList::Enlisted enlisted(list, mutex, waiter.parker());
  while (!done()) {
    if (deadline != never && std::chrono::steady_clock::now() >= deadline) {
      return false;
    }
    waiter.parker().park(deadline);
  }
  return true;
}

}  // namespace rota::detail
