#pragma once

#include <rota/future/promise.hpp>

#include <chrono>
#include <stdexcept>
#include <utility>

#include "support/waiting.hpp"

namespace rota::test {

/// The future's result, or an exception if it never comes.
template <class T>
T awaited(Future<T> future) {
  if (future.wait_for(patience) != boost::future_status::ready) {
    throw std::runtime_error("the future never became ready");
  }
  return future.get();
}

}  // namespace rota::test
