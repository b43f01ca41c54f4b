#pragma once

#include <rota/future/promise.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "support/log.hpp"
#include "support/waiting.hpp"

namespace rota::test {

/// An exception that Boost's own transport would slice.
struct Fault : std::runtime_error {
  explicit Fault(int number) : std::runtime_error("fault"), code(number) {}
  int code;
};

/// A task that throws a `Fault`.
struct Failing {
  int operator()() const { throw Fault(code); }
  int code = 0;
};

/// `get()`, but a future that stays pending fails the test instead of hanging it.
template <class T>
T resultOf(Future<T> future) {
  if (future.wait_for(patience) != boost::future_status::ready) {
    throw std::logic_error("the future never became ready");
  }
  return future.get();
}

/// The code of the `Fault` that the future ends with; -1 if it has a value.
template <class T>
int faultOf(Future<T> future) {
  try {
    resultOf(std::move(future));
    return -1;
  } catch (const Fault& fault) {
    return fault.code;
  }
}

inline Future<int> readyWith(int value) {
  Promise<int> promise;
  promise.setValue(value);
  return promise.getFuture();
}

inline Future<int> failedWith(int code) {
  Promise<int> promise;
  promise.setException(Fault(code));
  return promise.getFuture();
}

inline std::vector<Future<int>> futuresOf(std::vector<Promise<int>>& promises) {
  std::vector<Future<int>> futures;
  futures.reserve(promises.size());
  for (Promise<int>& promise : promises) {
    futures.push_back(promise.getFuture());
  }
  return futures;
}

inline int increment(int value) {
  return value + 1;
}

/// A capture that calls `action` as it is destroyed.
template <class Action>
std::shared_ptr<void> onDestruction(Action action) {
  return {nullptr, [action = std::move(action)](void*) { action(); }};
}

}  // namespace rota::test
