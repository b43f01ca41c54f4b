#pragma once

// The one file that names the insides of Boost's futures. A shared state is derived from Boost's,
// so that a task, its callable and its result take one allocation and the future is a real one.

#include <rota/core/detail/boost_config.hpp>

#include <boost/smart_ptr/weak_ptr.hpp>
#include <boost/thread/future.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace rota::detail {

using BoostStateBase = boost::detail::shared_state_base;
template <class T>
using BoostState = boost::detail::shared_state<T>;
using BoostLock = boost::unique_lock<boost::mutex>;

/// What a `boost::exception_ptr` points to. One of our own rethrows the exact object, where Boost
/// 1.74 would slice it.
using BoostErrorBase = boost::exception_detail::clone_base;

/// The reference counts behind a `boost::shared_ptr`. Having our own spares each state what
/// `allocate_shared` and `shared_from_this` cost: four locked instructions, and a deleter.
///
/// Gain: with Boost's own, the batch row costs 1.2 times as much, and the timers row 1.3.
class SharedCount : public boost::detail::sp_counted_base {
 public:
  /// Takes over the reference that it is born with.
  template <class T>
  boost::shared_ptr<T> adopt(T& object) noexcept {
    return {boost::detail::sp_internal_constructor_tag(), &object,
            boost::detail::shared_count(static_cast<sp_counted_base*>(this))};
  }

  /// One more, for a caller that has one.
  template <class T>
  boost::shared_ptr<T> share(T& object) noexcept {
    add_ref_copy();
    return adopt(object);
  }

  /// The only way to a weak reference, for a caller that has a shared one.
  template <class T>
  boost::weak_ptr<T> observe(T& object) noexcept {
    isObserved_.store(true, std::memory_order_relaxed);
    return share(object);
  }

  /// If nothing but `reference` can reach the object, destroys that with no locked instruction.
  ///
  /// Gain: without it the batch row costs 1.1 times as much.
  template <class T>
  void dropIfAlone(boost::shared_ptr<T>& reference) noexcept {
    if (use_count() == 1 && !isObserved_.load(std::memory_order_relaxed)) {
      std::construct_at(&reference);
      dispose();
      destroy();
    }
  }

 private:
  void* get_deleter(const boost::detail::sp_typeinfo_& /*type*/) noexcept final { return nullptr; }
  void* get_local_deleter(const boost::detail::sp_typeinfo_& /*type*/) noexcept final {
    return nullptr;
  }
  void* get_untyped_deleter() noexcept final { return nullptr; }

  // The release of the observer's own reference publishes it to the acquire in use_count().
  std::atomic<bool> isObserved_{false};
};

/// Boost aligns a result, which it keeps last in its state, to 128 bytes at most. Padding in front
/// of the state puts that of a type which asks for more where it belongs.
template <std::size_t bytes>
struct Padding {
  virtual ~Padding() = default;  // Only a base with a virtual function is laid out before another.
  std::array<std::byte, bytes - sizeof(void*)> unused;
};

template <class T>
struct alignas(T) PaddedBoostState
    : Padding<2 * alignof(T) - (sizeof(BoostState<T>) - sizeof(T)) % alignof(T)>,
      BoostState<T> {};

template <class T>
struct AlignedState {
  using Type = BoostState<T>;
};
template <class T>
  requires std::is_object_v<T> && (alignof(T) > alignof(BoostState<T>))
struct AlignedState<T> {
  using Type = PaddedBoostState<T>;
};
template <class T>
using AlignedBoostState = typename AlignedState<T>::Type;

/// Has Boost set `flag` before a thread sleeps on the state itself, as its timed waits do.
void flagBoostWaits(BoostStateBase& state, std::atomic<bool>& flag) noexcept;

/// What stands for the type of the callback that does so. Set by the time that any node has been
/// made, and whatever hands over the node orders that.
extern std::atomic<const void*> rotasCallback;

/// Whether it is a node's. A `rota::Future` may be given another through a `boost::future&`.
[[nodiscard]] inline bool isRotasState(const BoostStateBase& state) noexcept {
  return state.callback.vtable == rotasCallback.load(std::memory_order_relaxed);
}

/// With the state's mutex held. Wakes Boost's own waiters, but leaves its continuations for later.
inline void markReady(BoostStateBase& state, const boost::shared_ptr<const BoostErrorBase>& error,
                      bool waitedOn) {
  if (error) {
    std::destroy_at(&state.exception);  // It cannot be moved, and assignment would copy it again.
    std::construct_at(&state.exception, error);
  }
  state.done = true;
  if (!waitedOn) {
    return;
  }
  state.waiters.notify_all();
  for (boost::condition_variable_any* waiter : state.external_waiters) {
    waiter->notify_all();
  }
}

/// With the state's mutex held.
inline bool hasBoostContinuations(const BoostStateBase& state) noexcept {
  return !state.continuations.empty();
}

/// Runs what Boost's own `then` attached.
inline void runBoostContinuations(BoostStateBase& state) {
  BoostLock lock(state.mutex);
  state.do_continuation(lock);
}

/// Starts a state that is deferred or lazy, which nothing else ever would, and has it call
/// `launch_continuation` of `follower` once it is ready.
inline void followBoostState(BoostStateBase& state,
                             const boost::shared_ptr<BoostStateBase>& follower) {
  state.run_if_is_deferred();
  BoostLock lock(state.mutex);
  state.do_callback(lock);
  state.set_continuation_ptr(follower, lock);
}

/// Fails a state that rota did not make.
inline void failBoostState(BoostStateBase& state,
                           const boost::shared_ptr<const BoostErrorBase>& error) {
  BoostLock lock(state.mutex);
  state.mark_exceptional_finish_internal(boost::exception_ptr(error), lock);
}

/// The state of a closure that `boost::async` hands to an executor.
template <class R, class F>
boost::shared_ptr<BoostStateBase> asyncStateOf(
    const boost::detail::shared_state_nullary_task<R, F>& closure) noexcept {
  return closure.that;
}

/// The state of any Boost future; null if it has none.
template <class T>
auto& statePointerOf(boost::future<T>& future) noexcept {
  return future.future_;
}
template <class T>
const auto& statePointerOf(const boost::future<T>& future) noexcept {
  return future.future_;
}

// Boost guards `is_valid_` with the state's mutex, which a waiter would then contend for with the
// task that it waits on. The flag publishes nothing, so these two order nothing.

template <class T>
bool isUnspent(const boost::future<T>& future) noexcept {
  return future.future_ &&
         std::atomic_ref(future.future_->is_valid_).load(std::memory_order_relaxed);
}

/// Returns false if it was spent already.
inline bool spend(BoostStateBase& state) noexcept {
  return std::atomic_ref(state.is_valid_).exchange(false, std::memory_order_relaxed);
}

// The result is written before the state is ready and read after, so these need no lock.

template <class T, class Producer>
void storeResult([[maybe_unused]] BoostState<T>& state, Producer&& produce) {
  if constexpr (std::is_void_v<T>) {
    std::forward<Producer>(produce)();
  } else if constexpr (std::is_reference_v<T>) {
    T result = std::forward<Producer>(produce)();
    state.result = std::addressof(result);
  } else {
    state.result.emplace(std::forward<Producer>(produce)());
  }
}

template <class T>
std::add_rvalue_reference_t<T> storedResult([[maybe_unused]] BoostState<T>& state) noexcept {
  if constexpr (!std::is_void_v<T>) {
    return static_cast<T&&>(*state.result);
  }
}

template <class T>
void clearResult([[maybe_unused]] BoostState<T>& state) noexcept {
  if constexpr (std::is_object_v<T>) {
    state.result = boost::none;
  }
}

}  // namespace rota::detail
