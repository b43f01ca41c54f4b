#pragma once

#include <rota/core/duration.hpp>
#include <rota/core/errors.hpp>
#include <rota/core/executor.hpp>
#include <rota/future/detail/epilogue.hpp>
#include <rota/future/detail/future_access.hpp>
#include <rota/future/detail/steps.hpp>
#include <rota/future/task_handle.hpp>

#include <chrono>
#include <concepts>
#include <utility>

namespace rota {

/// A `boost::future` that can be cancelled and composed. Dropping one neither blocks nor cancels;
/// an exception that nobody read then goes to `onError`.
///
/// One thread at a time may use it, but any may call `cancel`, `isCancelled`, `isDone` and
/// `awaitStopped`, even during and after `get()`. It inherits Boost's `wait()`, `is_ready()`,
/// `has_value()`, `has_exception()` and `share()`. On a worker, `get()` and `wait()` run what they
/// wait for if no other worker is free to.
///
/// `orTimeout` and each call that takes a `step` consume this future, and throw
/// `boost::future_uninitialized` if it is not valid. Cancelling the future that they return cancels
/// what that waits for. With no executor, `step` runs on the thread that completes this future, or
/// on the caller's if it is done already, so it must not block. Except in `whenComplete`, what it
/// throws fails the returned future, as does a rejection by its executor. An empty `step` throws
/// `std::invalid_argument`.
template <class T>
class Future : public boost::future<T> {
  using Base = boost::future<T>;

 public:
  /// Stands for no result, and is not valid.
  Future() noexcept = default;
  /// Leaves `other` not valid.
  Future(Future&& other) noexcept { swap(other); }

  /// Drops the result that this stood for, as the destructor does.
  Future& operator=(Future&& other) noexcept {
    Future(std::move(other)).swap(*this);
    return *this;
  }

  /// Neither waits nor cancels.
  ~Future() {
    if (detail::Node* node = detail::statePointerOf<T>(*this) ? warmState() : nullptr) {
      node->abandon();
      if constexpr (detail::mayBeLent<T>) {
        node->forsake();
      }
      node->count().dropIfAlone(detail::statePointerOf<T>(*this));
    }
  }

  /// Exchanges the results that the two stand for.
  void swap(Future& other) noexcept {
    detail::statePointerOf<T>(*this).swap(detail::statePointerOf<T>(other));
  }

  /// Waits for the result, and gives it up. Throws the task's own exception, `Cancelled` or
  /// `TimedOut`; `boost::future_uninitialized` if this is not valid; and
  /// `boost::thread_interrupted` if the waiting thread is interrupted.
  ///
  /// This and `valid` hide Boost's, to do without its lock. So while one thread calls them, no
  /// other may call Boost's on the same object, through a `boost::future&`.
  T get() {
    detail::Node* const node = warmState();  // Once: a task run meanwhile may move this future.
    if (node == nullptr || !valid()) [[unlikely]] {
      return Base::get();
    }
    detail::awaitValue(*node);
    return detail::valueOf<T>(*node);
  }
  /// Whether it stands for a result that has not been taken, by `get()`, a step or a move.
  [[nodiscard]] bool valid() const noexcept { return detail::isUnspent<T>(*this); }

  /// Makes this ready at once with `Cancelled`, and cancels what it waits for. Returns false if it
  /// was done already. With `mayInterrupt`, a running task's stop token fires and its thread is
  /// interrupted.
  bool cancel(bool mayInterrupt = true) const noexcept {  // NOLINT(modernize-use-nodiscard)
    detail::Node* const node = warmState();
    // A reference of its own, since what the cancellation destroys may own this future.
    return node != nullptr && node->selfToCancel()->cancel(mayInterrupt);
  }
  /// Whether it ended by being cancelled.
  [[nodiscard]] bool isCancelled() const noexcept {
    return state() != nullptr && state()->outcome() == detail::Outcome::cancelled;
  }
  /// Whether it is ready, however it ended. A cancelled task may still be running.
  [[nodiscard]] bool isDone() const noexcept {
    const detail::Node* const node = state();
    return node != nullptr ? node->isDone() : this->is_ready();
  }
  /// Waits until it is done and every task behind it has returned. An interrupt does not cut it
  /// short, and it does not throw the task's exception.
  void awaitStopped() const {
    if (detail::Node* const node = state()) {
      detail::awaitStopped(*node->self());
    } else if (detail::statePointerOf<T>(*this)) {
      this->wait();
    }
  }

  /// A copyable way to cancel it or wait for it. Take it before this future is consumed.
  [[nodiscard]] TaskHandle handle() const noexcept {
    detail::Node* const node = state();
    return detail::FutureAccess::handleOf(node != nullptr ? node->self() : nullptr);
  }

  /// Waits for up to `timeout` of real time, and says whether it is ready. It never runs a task,
  /// and cancels nothing. Throws `boost::future_uninitialized` if this stands for no result.
  template <class Rep, class Period>
  boost::future_status wait_for(std::chrono::duration<Rep, Period> timeout) const {
    if (!detail::statePointerOf<T>(*this)) {
      throw boost::future_uninitialized();
    }
    const TimePoint deadline = detail::realDeadline(timeout);
    if (state() == nullptr) {
      return detail::awaitForeignUntil(*detail::statePointerOf<T>(*this), deadline);
    }
    return detail::awaitDoneUntil(*state(), deadline) ? boost::future_status::ready
                                                      : boost::future_status::timeout;
  }

  /// The same, until `time` on that time's own clock.
  template <class Clock, class Precision>
  boost::future_status wait_until(std::chrono::time_point<Clock, Precision> time) const {
    const auto left = [time] {
      return detail::between(detail::toInstant(Clock::now()), detail::toInstant(time));
    };
    boost::future_status status = wait_for(left());
    while (status == boost::future_status::timeout && left() > left().zero()) {
      status = wait_for(left());
    }
    return status;
  }

  using Base::wait_for;
  using Base::wait_until;

  /// Boost's, but it waits as `wait()` does, and counts as reading a failure.
  boost::exception_ptr get_exception_ptr() {
    awaitAndExcuse();
    return Base::get_exception_ptr();
  }
  /// Boost's: the value, or `fallback` after a failure. It waits as `wait()` does, and counts as
  /// reading a failure.
  template <class Fallback>
  decltype(auto) get_or(Fallback&& fallback) {
    awaitAndExcuse();
    return Base::get_or(std::forward<Fallback>(fallback));
  }
  /// The same, for a caller that names the type, as Boost's allows.
  template <class Fallback>
  decltype(auto) get_or(const std::type_identity_t<Fallback>& fallback) {
    return get_or(fallback);
  }

  /// Calls `step` with the ready future, however it ended. Returns a future of what `step` returns.
  template <detail::Step<Future> F>
  [[nodiscard]] auto then(F&& step) {
    return detail::then(checked(), {}, std::forward<F>(step));
  }
  /// The same, on `executor`.
  template <detail::Step<Future> F>
  [[nodiscard]] auto then(Executor& executor, F&& step) {
    return detail::then(checked(), {&executor}, std::forward<F>(step));
  }
  /// The same, with a name.
  template <detail::Step<Future> F>
  [[nodiscard]] auto then(TaskOptions options, F&& step) {
    return detail::then(checked(), {nullptr, &options}, std::forward<F>(step));
  }
  /// The same, on `executor`, with a name and a priority.
  template <detail::Step<Future> F>
  [[nodiscard]] auto then(TaskOptions options, Executor& executor, F&& step) {
    return detail::then(checked(), {&executor, &options}, std::forward<F>(step));
  }

  /// Calls `step` with the value. Returns a future of what `step` returns. A failure or a
  /// cancellation passes through.
  template <detail::Step<T> F>
  [[nodiscard]] auto thenApply(F&& step) {
    return detail::thenApply(checked(), {}, std::forward<F>(step));
  }
  /// The same, on `executor`.
  template <detail::Step<T> F>
  [[nodiscard]] auto thenApply(Executor& executor, F&& step) {
    return detail::thenApply(checked(), {&executor}, std::forward<F>(step));
  }
  /// The same, with a name.
  template <detail::Step<T> F>
  [[nodiscard]] auto thenApply(TaskOptions options, F&& step) {
    return detail::thenApply(checked(), {nullptr, &options}, std::forward<F>(step));
  }
  /// The same, on `executor`, with a name and a priority.
  template <detail::Step<T> F>
  [[nodiscard]] auto thenApply(TaskOptions options, Executor& executor, F&& step) {
    return detail::thenApply(checked(), {&executor, &options}, std::forward<F>(step));
  }

  /// As `thenApply`, for a `step` that returns a future; the result is that future's.
  template <detail::Step<T> F>
  [[nodiscard]] auto thenCompose(F&& step) {
    return detail::thenCompose(checked(), {}, std::forward<F>(step));
  }
  /// The same, on `executor`.
  template <detail::Step<T> F>
  [[nodiscard]] auto thenCompose(Executor& executor, F&& step) {
    return detail::thenCompose(checked(), {&executor}, std::forward<F>(step));
  }
  /// The same, with a name.
  template <detail::Step<T> F>
  [[nodiscard]] auto thenCompose(TaskOptions options, F&& step) {
    return detail::thenCompose(checked(), {nullptr, &options}, std::forward<F>(step));
  }
  /// The same, on `executor`, with a name and a priority.
  template <detail::Step<T> F>
  [[nodiscard]] auto thenCompose(TaskOptions options, Executor& executor, F&& step) {
    return detail::thenCompose(checked(), {&executor, &options}, std::forward<F>(step));
  }

  /// Calls `step` with the `std::exception_ptr` of a failure, for a value in its place. A value or
  /// a cancellation passes through.
  template <detail::Step<std::exception_ptr> F>
  [[nodiscard]] Future exceptionally(F&& step) {
    return detail::exceptionally(checked(), {}, std::forward<F>(step));
  }
  /// The same, on `executor`.
  template <detail::Step<std::exception_ptr> F>
  [[nodiscard]] Future exceptionally(Executor& executor, F&& step) {
    return detail::exceptionally(checked(), {&executor}, std::forward<F>(step));
  }
  /// The same, with a name.
  template <detail::Step<std::exception_ptr> F>
  [[nodiscard]] Future exceptionally(TaskOptions options, F&& step) {
    return detail::exceptionally(checked(), {nullptr, &options}, std::forward<F>(step));
  }
  /// The same, on `executor`, with a name and a priority.
  template <detail::Step<std::exception_ptr> F>
  [[nodiscard]] Future exceptionally(TaskOptions options, Executor& executor, F&& step) {
    return detail::exceptionally(checked(), {&executor, &options}, std::forward<F>(step));
  }

  /// As `exceptionally`, for a `step` that returns a future.
  template <detail::Step<std::exception_ptr> F>
  [[nodiscard]] Future exceptionallyCompose(F&& step) {
    return detail::exceptionallyCompose(checked(), {}, std::forward<F>(step));
  }
  /// The same, on `executor`.
  template <detail::Step<std::exception_ptr> F>
  [[nodiscard]] Future exceptionallyCompose(Executor& executor, F&& step) {
    return detail::exceptionallyCompose(checked(), {&executor}, std::forward<F>(step));
  }
  /// The same, with a name.
  template <detail::Step<std::exception_ptr> F>
  [[nodiscard]] Future exceptionallyCompose(TaskOptions options, F&& step) {
    return detail::exceptionallyCompose(checked(), {nullptr, &options}, std::forward<F>(step));
  }
  /// The same, on `executor`, with a name and a priority.
  template <detail::Step<std::exception_ptr> F>
  [[nodiscard]] Future exceptionallyCompose(TaskOptions options, Executor& executor, F&& step) {
    return detail::exceptionallyCompose(checked(), {&executor, &options}, std::forward<F>(step));
  }

  /// Calls `step` exactly once, when this future is done and every task behind it has returned,
  /// even if the returned future is cancelled. The outcome then passes through. `step` may take an
  /// `exception_ptr`, which is null for a value; what it throws goes to `onError`.
  template <detail::CompletionStep F>
  Future whenComplete(F&& step) {
    return detail::whenComplete(checked(), nullptr, std::forward<F>(step));
  }
  /// The same, with a name.
  template <detail::CompletionStep F>
  Future whenComplete(TaskOptions options, F&& step) {
    return detail::whenComplete(checked(), &options, std::forward<F>(step));
  }

  /// A future with this one's outcome, if that comes within `timeout` on the clock of its executor.
  /// Otherwise it fails with `TimedOut`, and this one is cancelled.
  [[nodiscard]] Future orTimeout(Duration timeout) { return detail::orTimeout(checked(), timeout); }

  /// Boost's own `then`, for a launch policy or an executor of Boost's. It gives a plain future.
  template <class Where, class F>
    requires(!std::derived_from<std::remove_cvref_t<Where>, Executor> &&
             !std::same_as<std::remove_cvref_t<Where>, TaskOptions>)
  [[nodiscard]] auto then(Where&& where, F&& step) {
    return Base::then(std::forward<Where>(where), std::forward<F>(step));
  }

 private:
  /// Null too if another future has been assigned to this through a `boost::future&`. It then
  /// behaves as that one does, and cannot be cancelled.
  [[nodiscard]] detail::Node* state() const noexcept {
    return detail::FutureAccess::stateOf<T>(*this);
  }

  [[nodiscard]] detail::Node* warmState() const noexcept {
    detail::prefetchState(detail::statePointerOf<T>(*this).get());
    return state();
  }

  void awaitAndExcuse() {
    if (detail::Node* node = state()) {
      detail::awaitAndExcuse(*node);
    }
  }

  /// This future, valid and with a state of rota's.
  Future& checked() {
    if (!valid()) {
      throw boost::future_uninitialized();
    }
    if (state() == nullptr) [[unlikely]] {
      *this = detail::futureOf<T>(detail::adopt(*this));
    }
    return *this;
  }
};

}  // namespace rota

/// @cond
/// Lets Boost's variadic `wait_for_all` and `when_all` take rota's futures.
template <class T>
struct boost::is_future_type<rota::Future<T>> : boost::true_type {};
/// @endcond
