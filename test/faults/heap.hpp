#pragma once

#include <cstdint>

/// This executable replaces `operator new`, to count its calls and to make them fail.
namespace rota::faults {

/// Calls so far, on every thread.
[[nodiscard]] std::int64_t allocations() noexcept;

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
