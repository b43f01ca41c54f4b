#pragma once

#include <exception>

namespace rota::detail {

/// Ends the process with a message.
[[noreturn]] void die(const char* cause, const char* file = nullptr, int line = 0) noexcept;

/// Inside `catch (...)`: what was caught. Ends the process if that is a thread being torn down.
[[nodiscard]] std::exception_ptr caught() noexcept;

/// Calls `action`, and returns what escapes from it. The caller is then outside the handler, where
/// it can safely run more of the user's code.
template <class Action>
[[nodiscard]] std::exception_ptr escapeFrom(const Action& action) noexcept {
  try {
    action();
    return nullptr;
  } catch (...) {
    return caught();
  }
}

}  // namespace rota::detail

/// States an invariant. Test builds check it; others only compile it.
#ifdef ROTA_CHAOS
#define ROTA_ASSERT(condition) \
  ((condition) ? void() : ::rota::detail::die("broken invariant: " #condition, __FILE__, __LINE__))
#else
#define ROTA_ASSERT(condition) static_cast<void>(sizeof(static_cast<bool>(condition)))
#endif
