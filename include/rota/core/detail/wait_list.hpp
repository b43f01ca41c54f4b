#pragma once

#include <atomic>
#include <mutex>

namespace rota::detail {

class Parker;

/// The threads waiting for some change. It allocates nothing, and uses its owner's mutex.
///
/// A waiter enlists, then looks, then parks. A notifier changes the state, then notifies.
class WaitList {
  struct Entry {
    Parker* parker;
    Entry* next = nullptr;
    Entry* previous = nullptr;
  };

 public:
  /// Keeps a parker on the list for its lifetime. Make and destroy it with the mutex free.
  template <class Mutex>
  class Enlisted {
   public:
    Enlisted(WaitList& list, Mutex& mutex, Parker& parker) noexcept
        : list_(list), mutex_(mutex), entry_{&parker} {
      const std::lock_guard lock(mutex_);
      list_.add(entry_);
    }
    Enlisted(const Enlisted&) = delete;
    Enlisted& operator=(const Enlisted&) = delete;
    ~Enlisted() {
      const std::lock_guard lock(mutex_);
      list_.remove(entry_);
    }

   private:
    WaitList& list_;
    Mutex& mutex_;
    Entry entry_;
  };

  /// Needs no mutex. If the change was a sequentially consistent write, then either this sees the
  /// waiter or the waiter sees the change.
  [[nodiscard]] bool hasWaiters() const noexcept { return first_.load() != nullptr; }

  /// With the mutex held, which keeps each waiter's parker alive.
  void notifyAll() const noexcept;

 private:
  void add(Entry& entry) noexcept;
  void remove(Entry& entry) noexcept;

  std::atomic<Entry*> first_{nullptr};  // Written under the mutex; atomic for hasWaiters().
};

}  // namespace rota::detail
