#pragma once

#include <rota/future/detail/state.hpp>
#include <rota/future/task_handle.hpp>

#include <concepts>
#include <exception>
#include <type_traits>
#include <utility>

namespace rota {
template <class T>
class Future;
}

namespace rota::detail {

/// Converts between futures, handles and the nodes behind them.
struct FutureAccess {
  /// Null if it has no state, or one that rota did not make.
  template <class T>
  static State<T>* stateOf(const boost::future<T>& future) noexcept {
    BoostState<T>* const state = statePointerOf<T>(future).get();
    return state != nullptr && isRotasState(*state) ? static_cast<State<T>*>(state) : nullptr;
  }

  template <class Result>
  static Result futureOf(NodePtr node) noexcept {
    using T = typename Result::value_type;
    auto* state = static_cast<State<T>*>(node.get());
    Result future;
    statePointerOf<T>(future) = boost::shared_ptr<BoostState<T>>(std::move(node), state);
    return future;
  }

  /// Its state must be rota's.
  template <class T>
  static NodePtr consume(Future<T>& future) noexcept {
    Node* node = static_cast<State<T>*>(statePointerOf<T>(future).get());
    return {std::move(statePointerOf<T>(future)), node};
  }

  static TaskHandle handleOf(NodePtr node) noexcept;
  static const NodePtr& nodeOf(const TaskHandle& handle) noexcept { return handle.node_; }
};

template <class T>
Future<T> futureOf(NodePtr node) noexcept {
  return FutureAccess::futureOf<Future<T>>(std::move(node));
}

/// A `boost::future`, rota's included.
template <class F>
concept AnyFuture = std::derived_from<F, boost::future<typename F::value_type>>;

/// Passes on the outcome of a plain Boost future. Cancelling it only abandons that.
template <class T>
class AdoptedState final : public State<T> {
 public:
  /// `behind` is the future's node, if it began as rota's.
  explicit AdoptedState(Node* behind) : State<T>(behind != nullptr ? behind->origin() : nullptr) {
    behind_.source = behind != nullptr ? behind->self() : nullptr;
    behind_.borrowed = true;
  }

  /// Consumes `future`, unless it throws.
  void follow(boost::future<T>& future) {
    const auto state = statePointerOf<T>(future);
    statePointerOf<T>(source_).swap(statePointerOf<T>(future));
    try {
      followBoostState(*state, {this->self(), &this->boostState()});
    } catch (...) {
      statePointerOf<T>(source_).swap(statePointerOf<T>(future));
      throw;
    }
  }

 private:
  void launch_continuation() override {
    boost::future<T> ready = std::move(source_);
    try {
      this->store([&ready]() -> T { return ready.get(); });
      this->deliverValue();
    } catch (...) {
      this->deliverError(std::current_exception());
    }
  }

  std::span<Link> links() noexcept override { return {&behind_, 1}; }

  boost::future<T> source_;
  Link behind_;
};

/// Consumes any future, which is valid, and gives the node that stands for it.
template <AnyFuture F>
NodePtr adopt(F& future) {
  using T = typename F::value_type;
  Node* const behind = FutureAccess::stateOf<T>(future);
  if constexpr (std::derived_from<F, Future<T>>) {
    if (behind != nullptr) {
      return FutureAccess::consume<T>(future);
    }
  }
  auto state = makeState<AdoptedState<T>>(behind);
  state->follow(future);
  return state;
}

[[noreturn]] void throwInvalidFuture(const char* caller);

template <AnyFuture F>
void requireValid(const F& future, const char* caller) {
  if (!isUnspent<typename F::value_type>(future)) {
    throwInvalidFuture(caller);
  }
}

}  // namespace rota::detail
