#pragma once

#include <utility>  // Before Asio, which forgets it in Boost 1.74.

#if __has_include(<boost/asio/any_completion_executor.hpp>)
#include <typeinfo>

#include <boost/asio/any_completion_executor.hpp>
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/system_executor.hpp>
#endif

namespace rota::detail {

/// The executor to post to, in order to reach a handler's `executor`. Usually that is itself.
template <class Target>
Target postable(const Target& executor) {
  return executor;
}

#if __has_include(<boost/asio/any_completion_executor.hpp>)
template <class First, class... Rest>
boost::asio::any_io_executor unerased(const boost::asio::any_completion_executor& executor) {
  if (executor.target_type() == typeid(First)) {
    return *executor.target<First>();
  }
  if constexpr (sizeof...(Rest) > 0) {
    return unerased<Rest...>(executor);
  } else {
    return boost::asio::system_executor();
  }
}

/// That of an `any_completion_handler` takes no post and names no context. The usual ones are
/// recovered from it, and any other is reached by way of Asio's system threads.
inline boost::asio::any_io_executor postable(const boost::asio::any_completion_executor& executor) {
  using Any = boost::asio::any_io_executor;
  using Io = boost::asio::io_context::executor_type;
  return unerased<Any, Io, boost::asio::strand<Any>, boost::asio::strand<Io>>(executor);
}
#endif

}  // namespace rota::detail
