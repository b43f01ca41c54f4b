#pragma once

#include "pool/parts.hpp"

namespace rota::detail {

class Starter;

/// Finds a pool's forks a thief: an idle worker, or else a new one. Thread-safe. Call it with no
/// lock held.
class Recruiter {
 public:
  Recruiter(PoolParts& pool, Starter& starter) noexcept : pool_(pool), starter_(starter) {}

  [[nodiscard]] PoolParts& pool() const noexcept { return pool_; }
  /// How many threads may come to share in a call, its caller included.
  [[nodiscard]] std::size_t threads() const noexcept { return pool_.run.threadsForForks(); }

  /// After a fork was made, and a fence. Returns false if there was nobody to be had; whoever
  /// changes that then takes a `ForkBoard::lastLook`.
  bool recruit() const noexcept;
  /// By a searcher that stops looking, on whom a fork may have relied.
  void passOn() const noexcept;
  /// By a guest that has given up its seat. While there is one, the pool starts a thread fewer.
  void guestLeft() const noexcept;

 private:
  PoolParts& pool_;
  Starter& starter_;
};

}  // namespace rota::detail
