#pragma once

#include <rota/future/future.hpp>

#include <atomic>
#include <concepts>
#include <exception>
#include <stdexcept>
#include <stop_token>
#include <type_traits>
#include <utility>

namespace rota {
namespace detail {

std::exception_ptr brokenPromise() noexcept;

template <class T>
class PromiseState final : public State<T> {
 public:
  PromiseState() : State<T>(nullptr) {}

  std::stop_source stop;
  // Each picks one caller. Winning `satisfied` gives the right to write the result.
  std::atomic<bool> retrieved{false};
  std::atomic<bool> satisfied{false};

 private:
  void cancelled() noexcept override {
    const boost::this_thread::disable_interruption quiet;
    stop.request_stop();
  }
};

}  // namespace detail

/// The writing end of a `Future`, for results that come from outside any executor. Thread-safe.
/// Destroyed unset, it fails the future with `boost::broken_promise`.
template <class T>
class Promise {
 public:
  Promise() : state_(detail::makeState<detail::PromiseState<T>>()) {}
  Promise(Promise&&) noexcept = default;

  Promise& operator=(Promise&& other) noexcept {
    Promise(std::move(other)).state_.swap(state_);
    return *this;
  }

  ~Promise() {
    if (state_ && !state_->isClaimed()) {
      state_->deliverError(detail::brokenPromise(), false);
    }
  }

  /// Throws `boost::future_already_retrieved` the second time.
  [[nodiscard]] Future<T> getFuture() {
    auto state = shared();
    if (state->retrieved.exchange(true)) {
      throw boost::future_already_retrieved();
    }
    return detail::futureOf<T>(std::move(state));
  }

  /// Each setter returns false if the future was cancelled first, and throws
  /// `boost::promise_already_satisfied` if one has been called before.
  /// If making the value throws, the promise is still unset.
  template <detail::FitsResult<T> Value = T>
  bool setValue(Value&& value) {
    return fulfil([&value]() -> T { return std::forward<Value>(value); });
  }

  bool setValue()
    requires std::is_void_v<T>
  {
    return fulfil([] {});
  }

  bool setException(const std::exception_ptr& error) {
    if (!error) {
      throw std::invalid_argument("setException: the exception_ptr (null) must hold an exception");
    }
    return satisfy()->deliverError(error);
  }

  template <std::derived_from<std::exception> Exception>
  bool setException(Exception error) {
    return setException(std::make_exception_ptr(std::move(error)));
  }

  /// Fires when the future is cancelled.
  [[nodiscard]] std::stop_token stopToken() const { return shared()->stop.get_token(); }

 private:
  /// A copy, since whoever gets the result may destroy this promise before the setter returns.
  [[nodiscard]] boost::shared_ptr<detail::PromiseState<T>> shared() const {
    if (!state_) {
      throw boost::promise_moved();
    }
    return state_;
  }

  boost::shared_ptr<detail::PromiseState<T>> satisfy() {
    auto state = shared();
    if (state->satisfied.exchange(true)) {
      throw boost::promise_already_satisfied();
    }
    return state;
  }

  template <class Producer>
  bool fulfil(const Producer& produce) {
    const auto state = satisfy();
    try {
      state->store(produce);
    } catch (...) {
      state->satisfied.store(false);
      throw;
    }
    return state->deliverValue();
  }

  boost::shared_ptr<detail::PromiseState<T>> state_;
};

}  // namespace rota
