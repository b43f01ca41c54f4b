#pragma once

// Where the states of futures live. A few at a time come from `operator new`. A thread that has
// many outstanding draws on slabs instead, since malloc would hand their pages back and forth with
// the system, at a greater cost than all the rest of a submit.

#include <boost/smart_ptr/make_shared_object.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace rota::detail {

inline constexpr std::size_t slabBlockAlignment = 64;
inline constexpr std::size_t largestSlabBlock = 640;

/// Counts one more state for this thread, and says whether it has many.
[[nodiscard]] bool countNewState() noexcept;
void countDeadState() noexcept;

[[nodiscard]] void* takeSlabBlock(std::size_t bytes);
void returnSlabBlock(void* block, std::size_t bytes) noexcept;

/// For one object only.
template <class T>
struct StateAllocator {
  using value_type = T;

  explicit StateAllocator(bool many) noexcept : useSlab(many) {}
  template <class Other>
  StateAllocator(const StateAllocator<Other>& other) noexcept : useSlab(other.useSlab) {}

  [[nodiscard]] T* allocate(std::size_t count) const {
    return onSlab() ? static_cast<T*>(takeSlabBlock(sizeof(T)))
                    : std::allocator<T>().allocate(count);
  }

  void deallocate(T* object, std::size_t count) const noexcept {
    countDeadState();
    if (onSlab()) {
      returnSlabBlock(object, sizeof(T));
    } else {
      std::allocator<T>().deallocate(object, count);
    }
  }

  [[nodiscard]] bool onSlab() const noexcept {
    return sizeof(T) <= largestSlabBlock && alignof(T) <= slabBlockAlignment && useSlab;
  }

  friend bool operator==(const StateAllocator&, const StateAllocator&) = default;

  bool useSlab;
};

template <class State, class... Args>
boost::shared_ptr<State> makeState(Args&&... args) {
  return boost::allocate_shared<State>(StateAllocator<State>(countNewState()),
                                       std::forward<Args>(args)...);
}

}  // namespace rota::detail
