#include <rota/future/detail/boost_state.hpp>

#include "core/interruption.hpp"

namespace rota::detail {

bool& NoInterruption::findSwitch() noexcept {
  // A thread that Boost does not know cannot be interrupted, and gets one that controls nothing.
  static constinit thread_local bool unconnected = false;
  bool* const found = boostInterruptionSwitch();
  return found != nullptr ? *found : unconnected;
}

}  // namespace rota::detail
