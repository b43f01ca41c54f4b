#pragma once

// Locks that Clang's -Wthread-safety can follow. A `Lock` lasts for its scope: no function lets go
// of a lock that its caller took.

#include <atomic>
#include <cstdint>
#include <mutex>

#include "core/spin.hpp"
#include "platform/config.hpp"

namespace rota::detail {

class ROTA_LOCKING(capability("mutex")) Mutex {
 public:
  void lock() noexcept ROTA_LOCKING(acquire_capability()) { mutex_.lock(); }
  void unlock() noexcept ROTA_LOCKING(release_capability()) { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

/// For sections that are a few instructions, but for a rare one such as an edit or an interrupt.
/// It costs one locked instruction where a mutex costs two, since letting go wakes nobody.
class ROTA_LOCKING(capability("mutex")) BriefMutex {
 public:
  /// `nap` is `Backoff`'s.
  explicit BriefMutex(std::chrono::microseconds nap = Backoff::usualNap) noexcept
      : nap_(static_cast<std::uint16_t>(nap.count())) {}

  [[gnu::always_inline]] void lock() noexcept ROTA_LOCKING(acquire_capability()) {
    if (held_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      contend();
    }
  }
  void unlock() noexcept ROTA_LOCKING(release_capability()) {
    held_.store(false, std::memory_order_release);
  }

 private:
  [[gnu::noinline]] void contend() noexcept {
    Backoff backoff(nap_);
    do {
      backoff.wait();
    } while (held_.load(std::memory_order_relaxed) ||
             held_.exchange(true, std::memory_order_acquire));
  }

  const std::chrono::duration<std::uint16_t, std::micro> nap_;
  std::atomic<bool> held_{false};  // The release in unlock() pairs with the acquire in lock().
};

template <class AnyMutex>
class ROTA_LOCKING(scoped_lockable) Lock {
 public:
  explicit Lock(AnyMutex& mutex) noexcept ROTA_LOCKING(acquire_capability(mutex)) : mutex_(mutex) {
    mutex_.lock();
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() ROTA_LOCKING(release_capability()) { mutex_.unlock(); }

 private:
  AnyMutex& mutex_;
};

}  // namespace rota::detail
