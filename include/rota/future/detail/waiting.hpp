#pragma once

// How a thread waits for a node. Each is an interruption point, but for `awaitStopped`.

#include <rota/core/duration.hpp>
#include <rota/future/detail/node.hpp>

namespace rota::detail {

/// On a worker it may run what it waits for.
void awaitDone(Node& node);
/// The same, for `Future::get`: spends the future, and returns if there is a value to take.
void awaitValue(Node& node);
/// The same, for a caller that will read the failure in some other way, if there is one.
void awaitAndExcuse(Node& node);

/// For Boost's `wait` and `get`, which call with the node's lock held. They wait with it free.
void awaitDone(Node& node, BoostLock& lock);
/// It returns, with `lock` free, if there is a value to take.
void awaitValue(Node& node, BoostLock& lock);

/// Runs nothing. The deadline is in real time.
[[nodiscard]] bool awaitDoneUntil(Node& node, TimePoint deadline);
/// The same, for a state that rota did not make.
[[nodiscard]] boost::future_status awaitForeignUntil(BoostStateBase& state, TimePoint deadline);

void awaitStopped(Node& node);

}  // namespace rota::detail
