#pragma once

#include <rota/future/detail/node.hpp>

#include <memory>

#include "core/environment.hpp"
#include "timer/timer_thread.hpp"

namespace rota::detail {

/// Expires a node, from the timeout thread of its clock, unless it is disarmed first.
class Timeout final : public Timer, public boost::enable_shared_from_this<Timeout> {
 public:
  /// The time is counted from now.
  Timeout(Node& node, Duration delay) : Timeout(node, delay, node.environment().clock) {}
  Timeout(Node& node, Duration delay, const std::shared_ptr<Clock>& clock)
      : Timer(after(clock->now(), delay)),
        node_(node.count().observe(node)),
        timers_(TimerThread::forTimeouts(clock)) {}

  /// Does nothing if `disarm` came first.
  void arm() { timers_->add(shared_from_this()); }
  void disarm() noexcept { timers_->remove(*this); }

 private:
  void fire() noexcept override {
    if (const NodePtr node = node_.lock()) {
      node->expire();
    }
  }

  const boost::weak_ptr<Node> node_;  // A pending node is kept alive by what it waits for.
  const std::shared_ptr<TimerThread> timers_;
};

}  // namespace rota::detail
