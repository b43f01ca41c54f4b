#include "core/parker.hpp"

#include <utility>

#include "core/chaos.hpp"
#include "core/scope_exit.hpp"

namespace rota::detail {

void Activity::enter() noexcept {
  const std::lock_guard lock(mutex_);
  ++awake_;
}

void Activity::leave() noexcept {
  const std::lock_guard lock(mutex_);
  if (--awake_ == 0) {
    quiet_.notify_all();
  }
}

void Activity::awaitQuiet() noexcept {
  std::unique_lock lock(mutex_);
  quiet_.wait(lock, [this] { return awake_ == 0; });
}

void Parker::park(TimePoint deadline) {
  chaos();
  const bool interruptible = boost::this_thread::interruption_enabled();
  if (interruptible) {
    boost::this_thread::interruption_point();
  }
  std::unique_lock lock(mutex_);
  if (std::exchange(permit_, false)) {
    return;
  }
  sleep_ = interruptible ? Sleep::interruptible : Sleep::plain;
  if (activity_ != nullptr) {
    activity_->leave();
  }
  const ScopeExit awake([this] {
    permit_ = false;
    markAwake();
  });
  if (interruptible) {
    sleepInterruptibly(lock, deadline);
  } else if (deadline == never) {
    plain_.wait(lock, [this] { return permit_; });
  } else {
    plain_.wait_until(lock, deadline, [this] { return permit_; });
  }
}

void Parker::sleepInterruptibly(std::unique_lock<std::mutex>& lock, TimePoint deadline) {
  const auto permitted = [this] { return permit_; };
  if (deadline == never) {
    interruptible_.wait(lock, permitted);
    return;
  }
  // Boost adds the timeout to its own clock without saturating.
  constexpr std::chrono::nanoseconds century = std::chrono::years(100);
  const auto left = between(toInstant(std::chrono::steady_clock::now()), deadline);
  interruptible_.wait_for(lock, boost::chrono::nanoseconds(std::clamp(left, {}, century).count()),
                          permitted);
}

void Parker::unpark() noexcept {
  std::unique_lock lock(mutex_);
  permit_ = true;
  const Sleep sleep = markAwake();
  lock.unlock();
  if (sleep == Sleep::plain) {
    plain_.notify_one();
  } else if (sleep == Sleep::interruptible) {
    interruptible_.notify_one();
  }
}

Parker::Sleep Parker::markAwake() noexcept {
  const Sleep sleep = std::exchange(sleep_, Sleep::none);
  if (sleep != Sleep::none && activity_ != nullptr) {
    activity_->enter();
  }
  return sleep;
}

}  // namespace rota::detail
