#pragma once

// Memory for what grows with a burst. From the size of a huge page up it comes from the system and
// goes back there, where malloc would keep what has been outgrown.

#include <cstddef>
#include <new>

#include "platform/pages.hpp"
#include "platform/processor.hpp"

namespace rota::detail {

[[nodiscard]] constexpr std::size_t hugePagesFor(std::size_t bytes) noexcept {
  return (bytes + hugePageBytes - 1) / hugePageBytes;
}

/// Aligned to a cache line, and zeroed if it is a huge page or more. Throws `std::bad_alloc`.
[[nodiscard]] inline void* takeBurstMemory(std::size_t bytes) {
  return bytes < hugePageBytes ? ::operator new(bytes, std::align_val_t{cacheLine})
                               : mapHugePages(hugePagesFor(bytes));
}

inline void returnBurstMemory(void* memory, std::size_t bytes) noexcept {
  if (bytes < hugePageBytes) {
    ::operator delete(memory, std::align_val_t{cacheLine});
  } else {
    unmapHugePages(memory, hugePagesFor(bytes));
  }
}

template <class T>
struct BurstAllocator {
  using value_type = T;

  BurstAllocator() noexcept = default;
  template <class Other>
  BurstAllocator(const BurstAllocator<Other>& /*other*/) noexcept {}

  T* allocate(std::size_t count) { return static_cast<T*>(takeBurstMemory(count * sizeof(T))); }
  void deallocate(T* array, std::size_t count) noexcept {
    returnBurstMemory(array, count * sizeof(T));
  }
  bool operator==(const BurstAllocator&) const noexcept = default;
};

}  // namespace rota::detail
