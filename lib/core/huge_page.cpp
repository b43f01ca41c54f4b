#include "core/huge_page.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace rota::detail {

void* mapHugePage() {
  // Twice the size holds an aligned page for certain, and the rest is given back.
  void* const mapped =
      mmap(nullptr, 2 * hugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    throw std::bad_alloc();
  }
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(mapped) % hugePageBytes;
  std::byte* const page = static_cast<std::byte*>(mapped) + before;
  if (before > 0) {
    munmap(mapped, before);
  }
  munmap(page + hugePageBytes, hugePageBytes - before);
#ifdef MADV_HUGEPAGE
  madvise(page, hugePageBytes, MADV_HUGEPAGE);
#endif
  return page;
}

void unmapHugePage(void* page) noexcept {
  munmap(page, hugePageBytes);
}

void offerHugePage(void* page) noexcept {
  madvise(page, hugePageBytes, MADV_FREE);
}

}  // namespace rota::detail
