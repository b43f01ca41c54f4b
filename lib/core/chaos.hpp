#pragma once

#include <cstdint>

namespace rota::detail {

/// A test build disturbs one point in so many, until `setChaos` says otherwise.
inline constexpr std::uint32_t usualRarity = 256;

#ifdef ROTA_CHAOS

/// Marks a point where a race could hide. Test builds sometimes yield or pause there.
void chaos() noexcept;

/// Marks a choice that is safe either way, but that only great speed would make. Test builds
/// sometimes say yes, if they are more disturbed than usual.
[[nodiscard]] bool whim() noexcept;

/// Disturbs one point in `rarity`; zero disturbs none.
void setChaos(std::uint32_t seed, std::uint32_t rarity) noexcept;

#else

inline void chaos() noexcept {}
[[nodiscard]] inline bool whim() noexcept {
  return false;
}
inline void setChaos(std::uint32_t /*seed*/, std::uint32_t /*rarity*/) noexcept {}

#endif

}  // namespace rota::detail
