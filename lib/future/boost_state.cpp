#include <rota/future/detail/boost_state.hpp>

namespace rota::detail {
namespace {

struct FlagWait {
  std::atomic<bool>* flag;
  void operator()() const noexcept { flag->store(true, std::memory_order_relaxed); }
};

}  // namespace

constinit std::atomic<const void*> rotasCallback{&rotasCallback};

void flagBoostWaits(BoostStateBase& state, std::atomic<bool>& flag) noexcept {
  std::destroy_at(&state.callback);  // Assignment would go through two swaps.
  std::construct_at(&state.callback, FlagWait{&flag});
  if (!isRotasState(state)) [[unlikely]] {
    rotasCallback.store(state.callback.vtable, std::memory_order_relaxed);
  }
}

}  // namespace rota::detail
