#pragma once

#include <pthread.h>

#include "platform/config.hpp"

namespace rota::detail {

inline void inChildAfterFork(void (*handler)()) noexcept {
  pthread_atfork(nullptr, nullptr, handler);
}

/// Has each `fork()` wait for a mutex of the whole process, so that the child finds it free and
/// what it guards whole. Call it once, at load: the child would inherit a later call half done.
template <auto& mutex>
bool holdAcrossFork() noexcept {
  struct Handlers {
    static void lock() ROTA_LOCKING(no_thread_safety_analysis) { mutex.lock(); }
    static void unlock() ROTA_LOCKING(no_thread_safety_analysis) { mutex.unlock(); }
  };
  return pthread_atfork(&Handlers::lock, &Handlers::unlock, &Handlers::unlock) == 0;
}

}  // namespace rota::detail
