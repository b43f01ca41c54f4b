#pragma once

#include <rota/core/detail/executor_core.hpp>
#include <rota/future/detail/state.hpp>

#include <exception>
#include <memory>
#include <utility>

namespace rota::detail {

/// Inside a handler: gives the exception to the `onError` of `executor`, which may be null, by way
/// of a future that dies unread.
inline void reportCaught(std::shared_ptr<ExecutorCore> executor) {
  const auto unread = makeState<State<void>>(std::move(executor));
  unread->abandon();
  unread->deliverError(std::current_exception());
}

}  // namespace rota::detail
