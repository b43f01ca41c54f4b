#pragma once

#include <rota/core/executor.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "stress/dice.hpp"

namespace rota::stress {

/// One short life of one executor, with everything but the threads' timing decided by a seed.
class Round {
 public:
  explicit Round(std::uint32_t seed) : seed_(seed), dice_(seed) {}

  [[nodiscard]] std::uint32_t seed() const noexcept { return seed_; }
  /// For the test's own thread.
  [[nodiscard]] Dice& dice() noexcept { return dice_; }

  /// Calls `body(index, dice)` on that many threads at once, and joins them.
  void inParallel(int threads, const std::function<void(int, Dice&)>& body);

  // The rest is safe from any thread.

  /// Fails the round unless `kept`.
  void expect(bool kept, std::string_view promise);
  /// Adds to what a failure says about the round.
  void note(std::string_view text);
  /// Has a failure show this pool or scheduler, and the round fail unless it is freed by the end.
  void watch(Executor& pool);

  [[nodiscard]] bool poolIsFreed() const;
  [[nodiscard]] bool failed() const;
  /// The seed, the notes and the broken promises.
  [[nodiscard]] std::string summary() const;
  /// Blocks if the pool's lock is stuck.
  [[nodiscard]] std::string poolState() const;

 private:
  const std::uint32_t seed_;
  Dice dice_;

  mutable std::mutex mutex_;  // Guards the rest.
  std::string notes_;
  std::vector<std::string> broken_;
  std::weak_ptr<detail::ExecutorCore> pool_;
};

/// Plays rounds with consecutive seeds from ROTA_STRESS_SEED, or from a random one, for `percent`
/// of ROTA_STRESS_SECONDS. A round that hangs ends the process, after saying all that it can.
void playRounds(int percent, void (*play)(Round&));

}  // namespace rota::stress
