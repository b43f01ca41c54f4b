#pragma once

namespace rota::detail {

enum class WaitKind {
  forOthers,  ///< It may never end unless some task runs.
  bounded,    ///< A sleep, or a moment until another thread has finished a step.
};

/// Something on a thread's stack that must know when the code above it waits.
class WaitObserver {
 public:
  WaitObserver(const WaitObserver&) = delete;
  WaitObserver& operator=(const WaitObserver&) = delete;

 protected:
  WaitObserver() noexcept;
  ~WaitObserver();

 private:
  friend class Waiting;

  // Called with no lock held.
  virtual void waitBegins(WaitKind kind) noexcept = 0;
  virtual void waitEnds() noexcept = 0;

  WaitObserver* const outer_;
};

}  // namespace rota::detail
