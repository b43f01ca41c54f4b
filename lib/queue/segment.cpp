#include "queue/segment.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace rota::detail {
namespace {

constexpr std::align_val_t alignment{alignof(Segment)};

// Larger segments come straight from the system, which takes them back after a burst where malloc
// might not, and fills in their pages in one call instead of one fault each.
void* map(std::size_t bytes) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS;
#ifdef MAP_POPULATE
  flags |= MAP_POPULATE;
#endif
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (memory == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return memory;
}

}  // namespace

Segment* Segment::allocate(std::size_t backlog) {
  // An eighth of the backlog, so that the unused part of the last segment stays a small share.
  const std::size_t bytes =
      std::clamp(std::bit_floor(backlog * sizeof(Slot) / 8), smallest, largest);
  void* memory =
      bytes == smallest ? std::memset(::operator new(bytes, alignment), 0, bytes) : map(bytes);
  return ::new (memory) Segment{.bytes = bytes};
}

void Segment::deallocate(Segment* segment) noexcept {
  if (segment->bytes == smallest) {
    ::operator delete(segment, alignment);
  } else {
    munmap(segment, segment->bytes);
  }
}

}  // namespace rota::detail
