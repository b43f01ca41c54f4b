#pragma once

#include <cstddef>

namespace rota::detail {

/// The unit in which a burst gets its memory. Faulting in small pages one by one can cost more than
/// all else that the library does for a task, and the system takes these back where malloc may not.
inline constexpr std::size_t hugePageBytes = std::size_t{2} << 20;

/// Zeroed, and aligned to its size. Throws `std::bad_alloc`.
[[nodiscard]] void* mapHugePage();
void unmapHugePage(void* page) noexcept;
/// Lets the system take the page's memory if it runs short, until the page is next written.
void offerHugePage(void* page) noexcept;

}  // namespace rota::detail
