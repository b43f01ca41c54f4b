#include "queue/segment.hpp"

#include <cstring>

#include "platform/pages.hpp"

namespace rota::detail {
namespace {

constexpr std::align_val_t alignment{alignof(Segment)};

// By then the small segments have cost more in page faults than a huge page does.
constexpr std::size_t longBacklog = 4096;

}  // namespace

std::size_t Segment::bytesFor(std::size_t backlog) noexcept {
  return backlog < longBacklog ? smallest : hugePageBytes;
}

Segment* Segment::allocate(std::size_t size) {
  if (size != smallest) {
    return ::new (mapHugePage()) Segment{.bytes = hugePageBytes};
  }
  void* const memory = std::memset(::operator new(smallest, alignment), 0, smallest);
  return ::new (memory) Segment{.bytes = smallest};
}

void Segment::deallocate(Segment* segment) noexcept {
  if (segment == nullptr || segment->bytes == smallest) {
    ::operator delete(segment, alignment);
  } else {
    unmapHugePage(segment);
  }
}

}  // namespace rota::detail
