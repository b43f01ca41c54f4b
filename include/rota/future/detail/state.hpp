#pragma once

#include <rota/future/detail/boost_state.hpp>
#include <rota/future/detail/node.hpp>
#include <rota/future/detail/state_memory.hpp>
#include <rota/future/detail/waiting.hpp>

#include <memory>
#include <type_traits>
#include <utility>

namespace rota::detail {

/// What a future holds for a callable that returns `R`.
template <class R>
using ResultFor = std::conditional_t<std::is_lvalue_reference_v<R>, R, std::remove_cvref_t<R>>;

/// A `From` can be the result of a `Future<T>`. A reference must bind with no temporary between.
template <class From, class T>
concept FitsResult = std::is_convertible_v<From, T> &&
                     (!std::is_reference_v<T> ||
                      (std::is_lvalue_reference_v<From> &&
                       std::is_convertible_v<std::add_pointer_t<From>, std::add_pointer_t<T>>));

/// The state behind every `rota::Future<T>`. It takes over Boost's blocking calls, so that they
/// behave the same through a plain `boost::future` or `shared_future`.
template <class T>
class State : public AlignedBoostState<T>, public Node {
 public:
  explicit State(std::shared_ptr<ExecutorCore> origin) : Node(std::move(origin), *this) {}

  template <class Producer>
  void store(Producer&& produce) {
    storeResult<T>(*this, std::forward<Producer>(produce));
  }

  BoostStateBase& boostState() noexcept final { return *this; }

 private:
  void discardResult() noexcept final { clearResult<T>(*this); }

  T get(BoostLock& lock) final {
    awaitValue(*this, lock);
    return storedResult<T>(*this);
  }

  typename BoostState<T>::shared_future_get_result_type get_sh(BoostLock& lock) final {
    awaitDone(*this, lock);
    return BoostState<T>::get_sh(lock);
  }

  void wait(BoostLock& lock, bool rethrow) final {
    awaitDone(*this, lock);
    BoostStateBase::wait(lock, rethrow);
  }
};

/// The value of a node that has one, to move from.
template <class T>
std::add_rvalue_reference_t<T> valueOf(Node& node) noexcept {
  return storedResult<T>(static_cast<State<T>&>(node));
}

}  // namespace rota::detail
