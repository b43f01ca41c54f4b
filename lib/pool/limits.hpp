#pragma once

#include <rota/pool/thread_pool_options.hpp>

#include <chrono>
#include <cstddef>

namespace rota::detail {

/// The settings of a pool that can change while it runs, and that constrain each other.
struct Limits {
  std::size_t core = 0;
  std::size_t maximum = 0;
  std::chrono::nanoseconds keepAlive{};
  bool coreTimesOut = false;

  /// Fills in the defaults, and validates.
  static Limits from(const ThreadPoolOptions& options);

  // Each throws std::invalid_argument for a value that is wrong on its own.
  void setCore(Size size);
  void setMaximum(Size size);
  void setKeepAlive(Duration duration);

  /// Throws `std::invalid_argument` if the values do not fit together.
  void validate() const;

  friend bool operator==(const Limits&, const Limits&) = default;
};

}  // namespace rota::detail
