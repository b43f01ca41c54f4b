#pragma once

#include <cstdint>

namespace rota::detail {

#ifdef ROTA_CHAOS

/// Marks a point where a race could hide. Test builds sometimes yield or pause there.
void chaos() noexcept;

/// Disturbs one point in `rarity`; zero disturbs none.
void setChaos(std::uint32_t seed, std::uint32_t rarity) noexcept;

#else

inline void chaos() noexcept {}
inline void setChaos(std::uint32_t /*seed*/, std::uint32_t /*rarity*/) noexcept {}

#endif

}  // namespace rota::detail
