#pragma once

#include <atomic>

namespace rota::detail {

/// Something to alert when what it watches may have changed.
class Watcher {
 public:
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  /// Called under the lock of what it watches, so it may do little more than wake a thread.
  virtual void alert() noexcept = 0;

 protected:
  /// `owner` only tells one party's watchers from another's.
  explicit Watcher(const void* owner) noexcept : owner_(owner) {}
  ~Watcher() = default;

 private:
  friend class WaitList;

  const void* const owner_;
  Watcher* next_ = nullptr;
  Watcher* previous_ = nullptr;
};

/// The watchers of one thing. It allocates nothing, and needs its owner's lock.
///
/// A waiter enlists, then looks, then parks. A notifier changes the state, then notifies.
class WaitList {
 public:
  /// Needs no lock. If the change was a sequentially consistent write, or was made under a lock
  /// that the waiter takes to look, then either this sees the waiter or the waiter sees the change.
  [[nodiscard]] bool hasWaiters() const noexcept { return first_.load() != nullptr; }

  [[nodiscard]] bool hasOneOf(const void* owner) const noexcept;
  void add(Watcher& watcher) noexcept;
  void remove(Watcher& watcher) noexcept;
  void notifyAll() const noexcept;

 private:
  std::atomic<Watcher*> first_{nullptr};  // Written under the lock; atomic for hasWaiters().
};

}  // namespace rota::detail
