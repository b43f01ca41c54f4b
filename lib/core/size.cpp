#include <rota/core/size.hpp>

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

namespace rota {

std::size_t Size::atLeast(std::size_t minimum, std::string_view name) const {
  if (negative_ || bits_ < minimum) {
    const std::string value =
        negative_ ? std::to_string(static_cast<std::int64_t>(bits_)) : std::to_string(bits_);
    throw std::invalid_argument(std::string(name) + " (" + value + ") must be at least " +
                                std::to_string(minimum));
  }
  return std::min<std::uint64_t>(bits_, std::numeric_limits<std::size_t>::max());
}

}  // namespace rota
