#include "queue/segment.hpp"

#include <cstring>

#include "platform/burst_memory.hpp"

namespace rota::detail {
namespace {

// By then the small segments have cost more in page faults than a huge page does.
constexpr std::size_t longBacklog = 4096;

}  // namespace

std::size_t Segment::bytesFor(std::size_t backlog) noexcept {
  return backlog < longBacklog ? smallest : hugePageBytes;
}

Segment* Segment::allocate(std::size_t size) {
  void* const memory = takeBurstMemory(size);
  if (size < hugePageBytes) {
    std::memset(memory, 0, size);
  }
  return ::new (memory) Segment{.bytes = size};
}

void Segment::deallocate(Segment* segment) noexcept {
  if (segment != nullptr) {
    returnBurstMemory(segment, segment->bytes);
  }
}

}  // namespace rota::detail
