#pragma once

#include <rota/core/task.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>

#include "platform/processor.hpp"

namespace rota::detail {

/// The place of one task. Places are numbered from the first push, and no number is used twice.
class alignas(cacheLine) Slot {
 public:
  using Index = std::uint64_t;

  /// The release publishes the task to `isFilled`.
  void fill(Index index, Task& source) noexcept {
    ::new (storage_.data()) Task(std::move(source));
    stamp().store(index + 1, std::memory_order_release);
  }
  [[nodiscard]] bool isFilled(Index index) noexcept { return stamp().load() == index + 1; }

  [[nodiscard]] Task& task() noexcept {
    return *std::launder(reinterpret_cast<Task*>(storage_.data()));
  }

 private:
  // A stamp names its index, so zeroed memory and a reused segment both read as unfilled.
  std::atomic_ref<Index> stamp() noexcept { return std::atomic_ref(stamp_); }

  Index stamp_;
  alignas(Task) std::array<std::byte, sizeof(Task)> storage_;
};

static_assert(sizeof(Slot) == cacheLine);

/// A header, and then a run of slots.
struct alignas(cacheLine) Segment {
  static constexpr std::size_t smallest = std::size_t{16} << 10;

  /// The size that suits a queue of `backlog` tasks.
  static std::size_t bytesFor(std::size_t backlog) noexcept;
  /// Throws `std::bad_alloc`.
  static Segment* allocate(std::size_t size);
  /// Takes null too.
  static void deallocate(Segment* segment) noexcept;

  [[nodiscard]] Slot* slots() noexcept { return reinterpret_cast<Slot*>(this + 1); }
  [[nodiscard]] Slot& at(Slot::Index index) noexcept { return slots()[index - first]; }
  [[nodiscard]] Slot::Index end() const noexcept { return first + bytes / sizeof(Slot) - 1; }

  std::size_t bytes = 0;
  Slot::Index first = 0;
  /// Stored before any slot of the next segment is claimed; consumers follow it.
  std::atomic<Segment*> next{nullptr};
  /// One for the head until it passes, and one for each task being moved out with no lock held.
  /// Whoever takes it to zero recycles the segment.
  std::atomic<std::size_t> users{1};
};

}  // namespace rota::detail
