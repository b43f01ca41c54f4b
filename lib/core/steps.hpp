#pragma once

#include <cstdint>

/// A measure of work that needs no clock. It moves only in a library that was compiled with
/// `-fsanitize-coverage=trace-pc`, as the test builds are.
namespace rota::detail {

#ifdef ROTA_CHAOS

/// The basic blocks of the library that all threads together have entered while counting was on.
[[nodiscard]] std::uint64_t stepsTaken() noexcept;

/// Counting is off at first, since it makes all threads contend for one word.
void countSteps(bool on) noexcept;

#endif

}  // namespace rota::detail
