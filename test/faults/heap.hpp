#pragma once

#include <cstdint>

/// This executable replaces `operator new`, to count its calls and to make them fail. It also
/// replaces `mmap` and `munmap`, to count the memory that is got without it.
namespace rota::faults {

/// Calls so far, on every thread.
[[nodiscard]] std::int64_t allocations() noexcept;

/// What the process holds at one moment.
struct Footprint {
  std::int64_t blocks = 0;     ///< From `operator new`, and not yet deleted.
  std::int64_t heapBytes = 0;  ///< In those blocks. Counted on Linux.
  /// Less the C library's own heaps and stacks. Counted on 64-bit Linux, with no sanitizer.
  std::int64_t mappedBytes = 0;
};

[[nodiscard]] Footprint footprint() noexcept;

/// While it lives, the process has memory for only so many more allocations, on whatever thread.
class Shortage {
 public:
  enum class Length {
    brief,    ///< One allocation fails, and the next succeeds.
    lasting,  ///< They go on failing.
  };

  Shortage(std::int64_t granted, Length length) noexcept;
  Shortage(const Shortage&) = delete;
  Shortage& operator=(const Shortage&) = delete;
  ~Shortage();

  /// Whether an allocation has failed.
  [[nodiscard]] bool struck() const noexcept;

 private:
  std::int64_t firstToFail_;
};

}  // namespace rota::faults
