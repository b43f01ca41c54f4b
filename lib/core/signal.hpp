#pragma once

#include <rota/core/detail/wait_list.hpp>

#include "core/mutex.hpp"
#include "core/parker.hpp"

namespace rota::detail {

/// A wait list with a lock of its own, so that it can be notified after the lock that guards the
/// change has been let go. The notifier must keep it alive until then.
class Signal {
 public:
  [[nodiscard]] bool hasWaiters() const noexcept { return watchers_.hasWaiters(); }

  void notifyAll() noexcept {
    if (hasWaiters()) {
      const Lock lock(mutex_);
      watchers_.notifyAll();
    }
  }

  void watch(Watcher& watcher) noexcept {
    const Lock lock(mutex_);
    watchers_.add(watcher);
  }

  void unwatch(Watcher& watcher) noexcept {
    const Lock lock(mutex_);
    watchers_.remove(watcher);
  }

 private:
  Mutex mutex_;  // Guards changes to watchers_, and keeps each alive while it is alerted.
  WaitList watchers_;
};

/// While it lives, `subject` (a signal or a task) unparks `parker` at each change.
template <class Subject>
class Enlisted final : Watcher {
 public:
  Enlisted(Subject& subject, Parker& parker) noexcept
      : Watcher(&parker), subject_(subject), parker_(parker) {
    subject_.watch(*this);
  }
  ~Enlisted() { subject_.unwatch(*this); }

 private:
  void alert() noexcept override { parker_.unpark(); }

  Subject& subject_;
  Parker& parker_;
};

}  // namespace rota::detail
