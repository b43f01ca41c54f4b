#pragma once

#include <array>
#include <atomic>

#include "queue/segment.hpp"

namespace rota::detail {

/// Spent segments on their way from a store's head to its tail, so that a steady flow allocates
/// nothing: one of either size, and a few more small ones. Thread-safe.
class SpareSegments {
 public:
  SpareSegments() noexcept = default;
  SpareSegments(const SpareSegments&) = delete;
  SpareSegments& operator=(const SpareSegments&) = delete;
  ~SpareSegments();

  /// Keeps it or frees it. Returns whether `trim` may now have something to free.
  [[nodiscard]] bool put(Segment& segment) noexcept;
  /// A spare of that size, or else a new one. Throws `std::bad_alloc`.
  [[nodiscard]] Segment& take(std::size_t bytes);
  /// Keeps one small segment at most.
  void trim() noexcept;

 private:
  // Whoever swaps one out owns it, and sees what was written before it was swapped in.
  std::array<std::atomic<Segment*>, 16> small_{};
  std::atomic<Segment*> huge_{nullptr};
};

}  // namespace rota::detail
