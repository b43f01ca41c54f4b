#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

namespace rota::detail {

/// Memory for a Boost queue, which never frees a node. It is cut from chunks, and all given back
/// at the end. Thread-safe, and takes no lock but to get a chunk.
///
/// Gain: with a node at a time from `operator new`, the two execute rows on `lockFree()` cost 1.6
/// times as much.
class NodeArena {
 public:
  NodeArena();
  NodeArena(const NodeArena&) = delete;
  NodeArena& operator=(const NodeArena&) = delete;
  ~NodeArena();

  /// Throws `std::bad_alloc`.
  [[nodiscard]] void* take(std::size_t bytes, std::size_t alignment);

 private:
  struct Chunk;

  std::atomic<Chunk*> newest_;  // The swap that sets it publishes its header.
};

/// It makes an arena of its own, as Boost 1.74's queue cannot be given both a size and an
/// allocator.
template <class T>
struct ArenaAllocator {
  using value_type = T;

  ArenaAllocator() : arena(std::make_shared<NodeArena>()) {}
  template <class Other>
  ArenaAllocator(const ArenaAllocator<Other>& other) noexcept : arena(other.arena) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(arena->take(count * sizeof(T), alignof(T)));
  }
  void deallocate(T* /*nodes*/, std::size_t /*count*/) noexcept {}
  bool operator==(const ArenaAllocator&) const noexcept = default;

  std::shared_ptr<NodeArena> arena;
};

}  // namespace rota::detail
