#pragma once

// The process's slabs: pieces of a huge page, each cut into blocks of one size. A slab is small, so
// that a future which outlives a burst keeps little else. Thread-safe.

#include <rota/future/detail/state_memory.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

namespace rota::detail {

inline constexpr std::size_t slabBytes = std::size_t{32} << 10;
inline constexpr std::size_t smallestSlabBlock = 448;  // No state is much smaller.
inline constexpr std::size_t sizeClasses =
    (largestSlabBlock - smallestSlabBlock) / slabBlockAlignment + 1;

constexpr std::size_t sizeClassOf(std::size_t bytes) noexcept {
  return (std::max(bytes, smallestSlabBlock) - smallestSlabBlock + slabBlockAlignment - 1) /
         slabBlockAlignment;
}

inline bool inOneSlab(const void* one, const void* other) noexcept {
  return (reinterpret_cast<std::uintptr_t>(one) ^ reinterpret_cast<std::uintptr_t>(other)) <
         slabBytes;
}

/// Free blocks of one slab, chained through themselves.
class BlockList {
 public:
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] void* front() const noexcept { return first_; }

  void push(void* block) noexcept {
    first_ = ::new (block) Free{first_};
    last_ = size_++ == 0 ? first_ : last_;
  }

  [[nodiscard]] void* pop() noexcept {
    --size_;
    return std::exchange(first_, first_->next);
  }

  /// Empties `other`, which is not empty.
  void splice(BlockList& other) noexcept {
    other.last_->next = first_;
    *this = {other.first_, empty() ? other.last_ : last_, size_ + other.size_};
    other = {};
  }

  constexpr BlockList() noexcept = default;

 private:
  struct Free {
    Free* next;
  };

  BlockList(Free* first, Free* last, std::size_t size) noexcept
      : first_(first), last_(last), size_(size) {}

  Free* first_ = nullptr;
  Free* last_ = nullptr;
  std::size_t size_ = 0;
};

/// All the free blocks of some slab. Throws `std::bad_alloc`.
[[nodiscard]] BlockList takeFromDepot(std::size_t sizeClass);
/// Empties `blocks`.
void returnToDepot(BlockList& blocks) noexcept;

}  // namespace rota::detail
