#include "core/steps.hpp"

#ifdef ROTA_CHAOS

#ifdef __clang__
#define ROTA_UNCOUNTED                                            \
  __attribute__((no_sanitize("coverage", "address", "undefined"), \
                 disable_sanitizer_instrumentation))
#else
#define ROTA_UNCOUNTED \
  __attribute__((no_sanitize_coverage, no_sanitize("thread", "address", "undefined")))
#endif

namespace rota::detail {
namespace {

// Accessed through the compiler's built-ins, since the members of std::atomic are themselves
// counted when they are not inlined. Relaxed, so that counting adds no ordering that could hide a
// race.
constinit bool countingSteps = false;
constinit std::uint64_t stepCount = 0;

}  // namespace

std::uint64_t stepsTaken() noexcept {
  return __atomic_load_n(&stepCount, __ATOMIC_RELAXED);
}

void countSteps(bool on) noexcept {
  __atomic_store_n(&countingSteps, on, __ATOMIC_RELAXED);
}

// The compiler calls this in each basic block.
// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier): the compiler's name.
extern "C" ROTA_UNCOUNTED void __sanitizer_cov_trace_pc() {
  if (__atomic_load_n(&countingSteps, __ATOMIC_RELAXED)) {
    __atomic_fetch_add(&stepCount, 1, __ATOMIC_RELAXED);
  }
}

}  // namespace rota::detail

#endif
