#include "queue/node_arena.hpp"

#include <memory>
#include <utility>

#include "core/assert.hpp"
#include "core/chaos.hpp"
#include "platform/burst_memory.hpp"
#include "queue/segment.hpp"

namespace rota::detail {

/// A header, and then the nodes. It is as large as a segment would be for as many tasks.
struct alignas(cacheLine) NodeArena::Chunk {
  /// `previous` is null for the first.
  static Chunk* after(Chunk* previous) {
    const std::size_t total = previous != nullptr ? previous->bytesBefore + previous->bytes : 0;
    const std::size_t size = Segment::bytesFor(total / cacheLine);
    return ::new (takeBurstMemory(size)) Chunk{previous, total, size};
  }
  void destroy() noexcept { returnBurstMemory(this, bytes); }

  Chunk* const older;
  const std::size_t bytesBefore;
  const std::size_t bytes;
  std::atomic<std::size_t> taken{sizeof(Chunk)};  // May pass `bytes`. It orders nothing.
};

NodeArena::NodeArena() : newest_(Chunk::after(nullptr)) {}

NodeArena::~NodeArena() {
  for (Chunk* chunk = newest_.load(); chunk != nullptr;) {
    std::exchange(chunk, chunk->older)->destroy();
  }
}

void* NodeArena::take(std::size_t bytes, std::size_t alignment) {
  // Boost's cache line, which it aligns a node to, is longer than ours on some processors.
  const std::size_t padding = alignment > cacheLine ? alignment - cacheLine : 0;
  std::size_t room = (bytes + padding + cacheLine - 1) / cacheLine * cacheLine;
  ROTA_ASSERT(sizeof(Chunk) + room <= Segment::smallest);
  for (Chunk* chunk = newest_.load();;) {
    const std::size_t offset = chunk->taken.fetch_add(room, std::memory_order_relaxed);
    if (offset + room <= chunk->bytes) [[likely]] {
      void* place = reinterpret_cast<std::byte*>(chunk) + offset;
      return std::align(alignment, bytes, place, room);
    }
    Chunk* const fresh = Chunk::after(chunk);
    chaos();
    if (newest_.compare_exchange_strong(chunk, fresh)) {
      chunk = fresh;
    } else {
      fresh->destroy();
    }
  }
}

}  // namespace rota::detail
