#pragma once

#include <rota/core/detail/function_ref.hpp>

#include <chrono>
#include <cstdint>

namespace rota::detail {

/// Has threads take long turns at a Boost queue that they do little else but use. Each has its own.
///
/// Both ends of that queue write its list of free nodes, and it never backs off, so two threads at
/// once get less through it than one. A thread times a few of its calls. If those are most of its
/// time, and rivals are busy too, it spins until they stop or about 100 µs have passed. It depends
/// on nobody, so the queue stays lock-free.
///
/// Gain: without it the two execute rows on `lockFree()` cost 1.5 and 1.9 times as much.
class Courtesy {
 public:
  struct Traffic {
    const void* where;                   ///< Only counts from one place can be compared.
    FunctionRef<std::uint64_t()> count;  ///< The calls of the thread and its rivals so far.
  };

  using Now = std::chrono::steady_clock::time_point (*)() noexcept;

  constexpr explicit Courtesy(Now now = &realTime) noexcept : now_(now) {}

  /// Calls `use`, which returns whether it moved a task with no future. Only those count, since
  /// the reader of a future would sit through the turn.
  template <class Use>
  void call(const Traffic& traffic, const Use& use) {
    if (++calls_ % callsPerSample != 0) [[likely]] {
      use();
    } else {
      sample(traffic, use);
    }
  }

 private:
  static constexpr unsigned callsPerSample = 16;

  static std::chrono::steady_clock::time_point realTime() noexcept;
  void sample(const Traffic& traffic, FunctionRef<bool()> use);
  void giveWay(const Traffic& traffic) noexcept;

  const Now now_;
  unsigned calls_ = 0;
  unsigned crowdedInARow_ = 0;
  std::chrono::steady_clock::time_point lastSample_;
  const void* whereThen_ = nullptr;
  std::uint64_t trafficThen_ = 0;
};

}  // namespace rota::detail
