#include <rota/future/detail/boost_state.hpp>

namespace rota::detail {
namespace {

struct FlagWait {
  std::atomic<bool>* flag;
  void operator()() const noexcept { flag->store(true, std::memory_order_relaxed); }
};

}  // namespace

void flagBoostWaits(BoostStateBase& state, std::atomic<bool>& flag) noexcept {
  std::destroy_at(&state.callback);  // Assignment would go through two swaps.
  std::construct_at(&state.callback, FlagWait{&flag});
}

// Only rota's states have that callback, and asking for its type is far quicker than dynamic_cast.
bool isRotasState(const BoostStateBase& state) noexcept {
  static const void* const kind = boost::function<void()>(FlagWait{nullptr}).vtable;
  return state.callback.vtable == kind;
}

}  // namespace rota::detail
