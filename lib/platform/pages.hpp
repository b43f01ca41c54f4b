#pragma once

// The memory that a burst gets. Faulting in small pages one by one can cost more than all else that
// the library does for a task, and the system takes these back where malloc may not.
//
// Gain: with small pages the timers row costs 2 times as much, and the execute rows 1.2 to 1.5.

#include <cstddef>

#include "platform/config.hpp"

namespace rota::detail {

inline constexpr std::size_t hugePageBytes = std::size_t{2} << 20;

/// So many in a row. Zeroed, and aligned to the size of one. Throws `std::bad_alloc`.
[[nodiscard]] void* mapHugePages(std::size_t count = 1);
void unmapHugePages(void* first, std::size_t count = 1) noexcept;
/// Lets the system take the page's memory if it runs short, until the page is next written.
void offerHugePage(void* page) noexcept;
/// If not, that does nothing.
inline constexpr bool pagesCanBeOffered = ROTA_LINUX != 0;

/// Gives the memory of part of a page back to the system, where that can be done. The part may be
/// used again, but its contents are lost.
void releasePartOf(void* page, std::size_t offset, std::size_t bytes) noexcept;

}  // namespace rota::detail
