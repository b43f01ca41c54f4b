#include "core/spin.hpp"

#include "core/processors.hpp"

namespace rota::detail {

bool spinningCanPay() noexcept {
  static const bool several = processorsInAffinityMask() > 1;
  return several;
}

}  // namespace rota::detail
