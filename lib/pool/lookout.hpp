#pragma once

#include <rota/core/duration.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace rota::detail {

/// Judges, for a worker that has run out of work, whether the others are better off without it.
///
/// In a stream of tiny tasks there is always one waiting, so such a worker would be woken at once,
/// only to fight the others for the queue's head and for a core. It keeps watch instead: it sleeps
/// for a short while, and nobody is woken for a task meanwhile. So if the others are all held up in
/// the midst of a stream, the next task waits for the rest of that watch and at most one more.
///
/// Gain: without it the execute row costs 1.3 times as much, and the batch row 1.1.
class Lookout {
 public:
  static constexpr std::chrono::microseconds watch{250};
  /// Until some worker has run as many tasks without a rest, it is not worth reading the clock.
  static constexpr std::uint64_t shortestStream = 128;

  /// Whether they have been running a stream since the last call, and would at that rate clear the
  /// `backlog` within a watch. `completed` counts their tasks so far.
  [[nodiscard]] bool othersKeepUp(TimePoint now, std::uint64_t completed,
                                  std::size_t backlog) noexcept {
    const std::chrono::duration<double> passed = now - std::exchange(lastLook_, now);
    const auto done = static_cast<double>(completed - std::exchange(completedThen_, completed));
    return passed < done * longestGap && static_cast<double>(backlog) * passed <= done * watch;
  }

 private:
  static constexpr std::chrono::microseconds longestGap{1};  // Between tasks, on average.

  TimePoint lastLook_;
  std::uint64_t completedThen_ = 0;
};

}  // namespace rota::detail
