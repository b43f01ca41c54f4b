#pragma once

#include <pthread.h>

#include <atomic>

namespace rota::detail {

inline void inChildAfterFork(void (*handler)()) noexcept {
  pthread_atfork(nullptr, nullptr, handler);
}

/// Tells whether its owner was made in this process or inherited through `fork()`, in which case
/// its threads are gone and its locks may be held for ever.
class ForkWitness {
 public:
  ForkWitness() noexcept;

  [[nodiscard]] bool forked() const noexcept {
    return born_ != generation.load(std::memory_order_relaxed);
  }

 private:
  // Written only in a child that has one thread, so it orders nothing.
  static std::atomic<unsigned> generation;

  unsigned born_;
};

}  // namespace rota::detail
