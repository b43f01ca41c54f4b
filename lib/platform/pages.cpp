#include "platform/pages.hpp"

#include <cstdint>
#include <cstring>
#include <new>

#include "platform/config.hpp"

#if ROTA_LINUX
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace rota::detail {

#if ROTA_LINUX

void* mapHugePages(std::size_t count) {
  const std::size_t bytes = count * hugePageBytes;
  // With one more they can be aligned for certain, and the rest is given back.
  void* const mapped = mmap(nullptr, bytes + hugePageBytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    throw std::bad_alloc();
  }
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(mapped) % hugePageBytes;
  std::byte* const first = static_cast<std::byte*>(mapped) + before;
  if (before > 0) {
    munmap(mapped, before);
  }
  munmap(first + bytes, hugePageBytes - before);
  madvise(first, bytes, MADV_HUGEPAGE);
  return first;
}

void unmapHugePages(void* first, std::size_t count) noexcept {
  munmap(first, count * hugePageBytes);
}

void offerHugePage(void* page) noexcept {
  madvise(page, hugePageBytes, MADV_FREE);
}

void releasePartOf(void* page, std::size_t offset, std::size_t bytes) noexcept {
  // The kernel rounds up to its own page size, which would take a neighbour's memory too.
  const auto unit = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (offset % unit == 0 && bytes % unit == 0) {
    madvise(page, hugePageBytes, MADV_NOHUGEPAGE);  // Or it would fill the gap again in time.
    madvise(static_cast<std::byte*>(page) + offset, bytes, MADV_DONTNEED);
  }
}

#else

void* mapHugePages(std::size_t count) {
  const std::size_t bytes = count * hugePageBytes;
  return std::memset(::operator new(bytes, std::align_val_t{hugePageBytes}), 0, bytes);
}

void unmapHugePages(void* first, std::size_t /*count*/) noexcept {
  ::operator delete(first, std::align_val_t{hugePageBytes});
}

void offerHugePage(void* /*page*/) noexcept {}

void releasePartOf(void* /*page*/, std::size_t /*offset*/, std::size_t /*bytes*/) noexcept {}

#endif

}  // namespace rota::detail
