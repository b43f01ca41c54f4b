#pragma once

// How a stop travels down a tree of any depth without recursing.

#include <rota/core/detail/wait_observer.hpp>

#include <memory>
#include <stop_token>
#include <utility>

namespace rota::detail {

class StopWave;

/// Work that hangs beneath a stop state, and has more beneath it.
class Stoppable {
 public:
  Stoppable(const Stoppable&) = delete;
  Stoppable& operator=(const Stoppable&) = delete;

  /// Called at most once, with no lock held. It passes `wave` on to the stops that it requests.
  virtual void stop(StopWave& wave) noexcept = 0;

 protected:
  Stoppable() noexcept = default;
  ~Stoppable() = default;

 private:
  friend StopWave;

  std::shared_ptr<Stoppable> nextInWave_;
};

/// Those that a stop has reached, and that have yet to be told. It tells them as it goes out of
/// scope, or before the thread waits: that may be for one of them.
class StopWave final : WaitObserver {
 public:
  StopWave() noexcept = default;
  StopWave(const StopWave&) = delete;
  StopWave& operator=(const StopWave&) = delete;
  ~StopWave() { tellAll(); }

  /// Runs the callbacks of `source`. What hangs beneath it joins `wave`, or with none is stopped
  /// before this returns.
  static void fire(const std::stop_source& source, StopWave* wave) noexcept;

 private:
  friend class StopLink;

  void add(std::shared_ptr<Stoppable> reached) noexcept;
  void tellAll() noexcept;
  void waitBegins(WaitKind /*kind*/) noexcept override { tellAll(); }
  void waitEnds() noexcept override {}

  std::shared_ptr<Stoppable> first_;
};

/// Hangs a `Stoppable` beneath the state that `above` is the token of. Either may die first.
class StopLink {
 public:
  StopLink(const std::stop_token& above, std::weak_ptr<Stoppable> beneath) noexcept
      : callback_(above, Reach{std::move(beneath)}) {}

 private:
  struct Reach {
    std::weak_ptr<Stoppable> beneath;
    void operator()() const noexcept;
  };

  std::stop_callback<Reach> callback_;
};

}  // namespace rota::detail
