#include "pool/limits.hpp"

#include <rota/core/processors.hpp>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/checks.hpp"

namespace rota::detail {

Limits Limits::from(const ThreadPoolOptions& options) {
  Limits limits{.coreTimesOut = options.allowCoreThreadTimeOut};
  limits.setMaximum(options.maximumPoolSize.value_or(std::numeric_limits<std::size_t>::max()));
  limits.setCore(options.corePoolSize ? *options.corePoolSize
                                      : std::min(availableProcessors(), limits.maximum));
  if (!options.maximumPoolSize) {
    limits.maximum = std::max<std::size_t>(limits.core, 1);
  }
  limits.setKeepAlive(options.keepAlive);
  limits.validate();
  return limits;
}

void Limits::setCore(Size size) {
  core = size.atLeast(0, "corePoolSize");
}

void Limits::setMaximum(Size size) {
  maximum = size.atLeast(1, "maximumPoolSize");
}

void Limits::setKeepAlive(Duration duration) {
  keepAlive = requireNotNegative(duration, "keepAlive");
}

void Limits::validate() const {
  if (core > maximum) {
    throw std::invalid_argument("corePoolSize (" + std::to_string(core) +
                                ") exceeds maximumPoolSize (" + std::to_string(maximum) + ")");
  }
  if (coreTimesOut && keepAlive == std::chrono::nanoseconds::zero()) {
    throw std::invalid_argument("keepAlive (0 ms) must be positive under allowCoreThreadTimeOut");
  }
}

}  // namespace rota::detail
