#pragma once

#include <rota/asio/detail/pending_gets.hpp>
#include <rota/future/future.hpp>

#include <concepts>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <boost/asio/associated_executor.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/version.hpp>

#if BOOST_VERSION >= 107700
#include <boost/asio/associated_cancellation_slot.hpp>
#endif

namespace rota::detail {

/// How the outcome of a `Future<T>` reaches a handler, which needs some value even on failure.
template <class T>
struct Delivery {
  using Value = std::conditional_t<
      std::is_reference_v<T>, std::add_pointer_t<T>,
      std::conditional_t<std::is_default_constructible_v<T>, T, std::optional<std::decay_t<T>>>>;
  using Signature = void(std::exception_ptr, Value);

  template <class Handler>
  static void deliver(Future<T>& ready, Handler& handler) {
    std::exception_ptr error;
    Value value = take(ready, error);
    std::move(handler)(std::move(error), std::move(value));
  }

  static Value take(Future<T>& ready, std::exception_ptr& error) {
    try {
      if constexpr (std::is_reference_v<T>) {
        return std::addressof(ready.get());
      } else {
        return ready.get();
      }
    } catch (...) {
      error = std::current_exception();
      return Value();
    }
  }
};

template <>
struct Delivery<void> {
  using Signature = void(std::exception_ptr);

  template <class Handler>
  static void deliver(Future<void>& ready, Handler& handler) {
    std::exception_ptr error;
    try {
      ready.get();
    } catch (...) {
      error = std::current_exception();
    }
    std::move(handler)(std::move(error));
  }
};

#if BOOST_VERSION >= 107700
/// The future is consumed and its task may be half done, so only terminal cancellation applies.
template <class Handler>
void connectCancellation(const Handler& handler, const TaskHandle& task) {
  using boost::asio::cancellation_type;
  if (auto slot = boost::asio::get_associated_cancellation_slot(handler); slot.is_connected()) {
    slot.assign([task](cancellation_type type) {
      if ((type & cancellation_type::terminal) != cancellation_type::none) {
        task.cancel();
      }
    });
  }
}

template <class Handler>
void disconnectCancellation(const Handler& handler) {
  boost::asio::get_associated_cancellation_slot(handler).clear();
}
#else
template <class Handler>
void connectCancellation(const Handler& /*handler*/, const TaskHandle& /*task*/) {}

template <class Handler>
void disconnectCancellation(const Handler& /*handler*/) {}
#endif

/// Holds a handler, and work on its executor, until a future is done.
template <class T, class Handler>
class GetOperation final : public PendingGet {
 public:
  explicit GetOperation(Handler handler)
      : work_(std::in_place,
              boost::asio::get_associated_executor(handler, boost::asio::system_executor())),
        handler_(std::move(handler)),
        registry_(PendingGets::of(work_->get_executor())) {}

  static void start(Handler handler, Future<T> future) {
    connectCancellation(handler, future.handle());
    const auto self = std::make_shared<GetOperation>(std::move(handler));
    // Not `then`: this step is none of the user's, and `decorate` must have no say in it.
    auto step = [self](const NodePtr& done) { complete(self, futureOf<T>(done)); };
    const auto follower = makeState<ContinuationState<void, decltype(step)>>(
        originFor(future, nullptr), Continuation::When::always, false, std::move(step));
    if (self->registry_ != nullptr) {
      self->registry_->add(self);
    }
    follower->abandon();
    follower->follow(FutureAccess::consume(future));
  }

  void release() noexcept override {
    handler_.reset();
    work_.reset();
  }

 private:
  using Target = boost::asio::associated_executor_t<Handler, boost::asio::system_executor>;

  static void complete(const std::shared_ptr<GetOperation>& self, Future<T> ready) {
    if (!self->claim()) {
      return;
    }
    try {
      self->post(std::move(ready));
    } catch (...) {
      retire(self);
      throw;
    }
    retire(self);
  }

  void post(Future<T> ready) {
    boost::asio::post(work_->get_executor(),
                      [handler = std::move(*handler_), result = std::move(ready)]() mutable {
                        disconnectCancellation(handler);
                        Delivery<T>::deliver(result, handler);
                      });
  }

  static void retire(const std::shared_ptr<GetOperation>& self) noexcept {
    self->release();
    if (self->registry_ != nullptr) {
      self->registry_->remove(self);
    }
  }

  std::optional<boost::asio::executor_work_guard<Target>> work_;
  std::optional<Handler> handler_;
  PendingGets* const registry_;
};

template <class T>
struct StartGet {
  template <class Handler>
  void operator()(Handler&& handler, Future<T> future) const {
    GetOperation<T, std::decay_t<Handler>>::start(std::forward<Handler>(handler),
                                                  std::move(future));
  }
};

}  // namespace rota::detail
