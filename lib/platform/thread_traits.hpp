#pragma once

#include <array>
#include <cfenv>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "platform/config.hpp"

#if ROTA_LINUX
#include <sched.h>
#endif

namespace rota::detail {

/// What a new thread inherits from the one that starts it: floating-point modes and blocked
/// signals, and on Linux niceness, scheduling policy, affinity and timer slack.
class ThreadTraits {
 public:
  static ThreadTraits ofThisThread() noexcept { return ThreadTraits(false); }
  /// The main thread's place in the scheduler, with the floating-point modes of a new process.
  static ThreadTraits ofProcess() noexcept { return ThreadTraits(true); }

  /// Whether `adopt` would change nothing.
  [[nodiscard]] bool matchThisThread() const noexcept;

  /// Gives them to the calling thread, as far as it is allowed. It unblocks no signal.
  void adopt() const noexcept;

  /// How many CPUs they allow.
  [[nodiscard]] std::size_t processors() const noexcept;

 private:
  explicit ThreadTraits(bool ofProcess) noexcept;

  std::fenv_t floatingPoint_{};  // With no exception flagged, so that two can be compared.
  std::uint64_t floatingPointModes_ = 0;
  sigset_t blocked_{};
#if ROTA_LINUX
  using Cpus = std::array<cpu_set_t, 8>;  // Room for the 8,192 that Linux allows.
  Cpus cpus_{};
  int niceness_ = 0;
  int policy_ = 0;
  sched_param priority_{};
  int timerSlack_ = 0;
#endif
};

/// While it lives, the calling thread and those that it starts block every asynchronous signal.
class BlockedSignals {
 public:
  BlockedSignals() noexcept;
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals();

 private:
  sigset_t before_{};
};

}  // namespace rota::detail
