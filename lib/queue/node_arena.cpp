#include "queue/node_arena.hpp"

#include <memory>
#include <utility>

#include "core/assert.hpp"
#include "core/chaos.hpp"

namespace rota::detail {

NodeArena::~NodeArena() {
  for (Segment* segment = newest_.load(); segment != nullptr;) {
    Segment::deallocate(std::exchange(segment, segment->next.load()));
  }
}

void* NodeArena::take(std::size_t bytes, std::size_t alignment) {
  // Boost's cache line, which it aligns a node to, is longer than a slot on some processors.
  const std::size_t padding = alignment > alignof(Slot) ? alignment - alignof(Slot) : 0;
  const std::size_t slots = (bytes + padding + sizeof(Slot) - 1) / sizeof(Slot);
  ROTA_ASSERT(slots < Segment::smallest / sizeof(Slot));
  for (Segment* segment = newest_.load();;) {
    const std::size_t taken = segment->users.fetch_add(slots, std::memory_order_relaxed) - 1;
    if (segment->first + taken + slots <= segment->end()) [[likely]] {
      void* place = segment->slots() + taken;
      std::size_t room = slots * sizeof(Slot);
      return std::align(alignment, bytes, place, room);
    }
    Segment* const fresh = Segment::allocate(Segment::bytesFor(segment->end()));
    fresh->first = segment->end();
    fresh->next.store(segment, std::memory_order_relaxed);
    chaos();
    if (newest_.compare_exchange_strong(segment, fresh)) {
      segment = fresh;
    } else {
      Segment::deallocate(fresh);
    }
  }
}

}  // namespace rota::detail
