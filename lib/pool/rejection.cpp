// What becomes of a task that the pool has refused.

#include "core/checks.hpp"
#include "core/task_frame.hpp"
#include "core/timekeeper.hpp"
#include "core/waiter.hpp"
#include "pool/pool.hpp"

namespace rota {

RejectionPolicy RejectionPolicy::block(Duration timeout) {
  return RejectionPolicy(Kind::block, detail::requireNotNegative(timeout, "block timeout"));
}

namespace detail {

void Pool::reject(Task& task, Reason reason) {
  using Kind = RejectionPolicy::Kind;
  const RejectionPolicy policy = rejectionPolicy();
  if (policy.kind_ == Kind::abort) {
    throwRejection(reason);
  }
  if (policy.kind_ == Kind::block) {
    blockForRoom(task, reason, policy.timeout_);
    return;
  }
  {
    const Lock lock(mutex_);
    ++history_.rejected;
  }
  const NoInterruption quiet;
  if (policy.kind_ == Kind::custom) {
    (*policy.handler_)(std::move(task), *this);
  } else if (policy.kind_ == Kind::callerRuns && reason != Reason::shutDown) {
    runOnCaller(task);
  } else if (policy.kind_ == Kind::discardOldest && reason == Reason::saturated) {
    replaceOldest(task);
  } else {
    discard(task);
  }
}

void Pool::throwRejection(Reason reason, const char* detail) {
  std::string cause = detail;
  if (reason != Reason::forked) {
    const Lock lock(mutex_);
    ++history_.rejected;
    if (reason == Reason::noThread) {
      cause = startFailure_;
    }
  }
  throw RejectedExecution(environment_.name, reason, cause);
}

void Pool::runOnCaller(Task& task) {
  if (callableOf(task) == nullptr) {
    task();  // A future's task makes its own frame, and keeps its own exception.
  } else {
    TaskFrame frame(nullptr, environment_, true);
    try {
      frame.call(task);
    } catch (...) {
      reportEscape(controlOf(task));
    }
  }
  task = nullptr;
}

void Pool::replaceOldest(Task& task) {
  // Another producer may take the room first, in which case the next oldest has to go.
  for (Refusal refusal = Reason::saturated; refusal;) {
    Task oldest = refusal == Reason::saturated ? backlog_.evictOldest() : Task();
    refusal = place(task, Admission::byPolicy);
    if (oldest) {
      discard(oldest);
    } else if (refusal) {
      discard(task);
      return;
    }
  }
}

void Pool::blockForRoom(Task& task, Reason reason, Duration timeout) {
  if (reason == Reason::saturated && isOwnThread()) {
    throwRejection(reason, "its own threads may not block on it");
  }
  Timekeeper& time = keeperOf(*environment_.clock);
  const TimePoint deadline =
      timeout == std::chrono::nanoseconds::max() ? never : after(time.now(), timeout);
  const Waiter waiter;
  const WaitList::Enlisted enlisted(roomMade_, mutex_, waiter.parker());
  while (const Refusal refusal = place(task, Admission::byPolicy)) {
    if (refusal != Reason::saturated) {
      throwRejection(*refusal);
    }
    if (deadline != never && time.now() >= deadline) {
      throwRejection(*refusal, "no room was made before the timeout");
    }
    time.sleepUntil(waiter.parker(), deadline);
  }
}

void Pool::discard(Task& task) noexcept {
  {
    const Lock lock(mutex_);
    ++history_.discarded;
  }
  task = nullptr;
}

}  // namespace detail
}  // namespace rota
