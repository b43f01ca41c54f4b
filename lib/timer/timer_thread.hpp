#pragma once

#include <rota/core/clock.hpp>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "core/fork.hpp"
#include "core/mutex.hpp"
#include "core/parker.hpp"
#include "core/signal.hpp"
#include "core/thread_context.hpp"
#include "timer/shared_hold.hpp"
#include "timer/timer_store.hpp"

namespace rota::detail {

/// A store of timers, and the thread that sleeps until the next is due and fires them in order.
/// The thread starts with the first timer, and keeps this object alive until `stop`. Thread-safe.
class TimerThread : public std::enable_shared_from_this<TimerThread> {
 public:
  TimerThread(std::shared_ptr<Clock> clock, std::string name);
  ~TimerThread();

  /// The one that serves all timeouts on `clock`. It ends when the last of these pointers goes; the
  /// real clock's, when the library is unloaded.
  static std::shared_ptr<TimerThread> forTimeouts(const std::shared_ptr<Clock>& clock);

  [[nodiscard]] const std::shared_ptr<Clock>& clock() const noexcept { return clock_; }
  [[nodiscard]] bool isForked() const noexcept { return birth_.forked(); }

  /// Returns false if the timer has been removed already, or the thread stopped.
  /// Throws, changing nothing, if there is no memory or the thread cannot start.
  ///
  /// If one timer comes with a hold then all must, on the same pool. That pool stays held until the
  /// last has been fired or taken out. The timers must keep it alive, and so must the caller.
  bool add(TimerPtr timer, Hold hold = {}) { return insert(timer, &hold); }
  /// The same, on the strength of the hold of those that are pending. Moves from `timer` only if it
  /// returns true, which it does not if there are none.
  [[nodiscard]] bool addBesideOthers(TimerPtr& timer) { return insert(timer, nullptr); }

  /// Returns the store's reference. Null if the timer is not here: it has fired, is about to, or
  /// has yet to be added. In the child of a fork, where it will never fire, it is left alone
  /// likewise.
  TimerPtr remove(Timer& timer) noexcept;

  /// Starts the thread, unless it has been started or stopped. Throws if it cannot.
  void ensureStarted() {
    if (life_.load() == Life::unborn) [[unlikely]] {
      start();
    }
  }

  /// For reusable timers, whose owners keep their own state under the store's lock. `change` is
  /// given the store, and returns what `TimerStore::place` did, or nothing if it placed none.
  template <class Change>
  void edit(const Change& change) ROTA_EXCLUDES(mutex_) {
    {
      const Lock lock(mutex_);
      if constexpr (std::is_void_v<decltype(change(store_))>) {
        change(store_);
        return;
      } else if (change(store_) >= wakeAt_) {
        return;
      }
      wakeAt_ = TimePoint::min();
    }
    parker_.unpark();
  }

  /// Takes out each timer that is `unwanted`, which is asked under the lock, and hands it to
  /// `dispose` outside it. It allocates nothing, and passes over the reusable timers and perhaps
  /// those added meanwhile.
  template <class Predicate, class Disposer>
  void sweep(const Predicate& unwanted, const Disposer& dispose) noexcept {
    TimerStore::Sweep sweep;
    const auto next = [&] {
      Hold last;
      const Lock lock(mutex_);
      TimerPtr timer =
          store_.takeNext(sweep, [&](Timer& each) { return !each.isReusable() && unwanted(each); });
      if (timer) {
        last = hold_.leave();
      }
      return timer;
    };
    while (const TimerPtr timer = next()) {
      dispose(*timer);
    }
  }

  /// The timers not yet fired, soonest first, but for the reusable ones.
  [[nodiscard]] std::vector<TimerPtr> pending() const;
  [[nodiscard]] std::size_t size() const noexcept;

  /// How many timers have fired; or nothing while one is due or still firing.
  [[nodiscard]] std::optional<std::uint64_t> firedIfCaughtUp() const noexcept;
  /// Waits for that count, until a deadline in real time.
  [[nodiscard]] std::optional<std::uint64_t> awaitCaughtUp(TimePoint deadline);

  // One other thread at a time may watch for the next timer, and any may fire it.
  /// When that is due. Until `stopLookingOut`, `parker` is unparked if it comes to be sooner.
  [[nodiscard]] TimePoint lookOut(Parker& parker) noexcept;
  void stopLookingOut() noexcept;
  /// Fires the first timer, if it is due and no other is being fired.
  void fireIfDue() noexcept;

  [[nodiscard]] bool isThisThread() const noexcept;
  void stop() noexcept;
  /// After `stop`: whether the thread has ended, or never began.
  [[nodiscard]] bool hasEnded() const noexcept;
  /// After `stop`: joins the thread, if it ends by a deadline in real time. On the thread itself it
  /// only returns true.
  bool join(TimePoint deadline = never) noexcept;

 private:
  enum class Life { unborn, running, ended };

  /// A timer that has been taken out to be fired.
  struct Due {
    TimerPtr timer;
    Hold untilFired{};  // It goes first, as the timer may be all that keeps the pool alive.
  };

  bool insert(TimerPtr& timer, Hold* hold) ROTA_EXCLUDES(mutex_);
  void start() ROTA_EXCLUDES(mutex_);
  void run() noexcept;
  [[nodiscard]] bool isStopped() const noexcept;
  /// Fires the first timer, or sleeps. Returns false once stopped.
  bool step() noexcept;
  [[nodiscard]] Due beginFiring(const TimerStore::Next& first) noexcept ROTA_REQUIRES(mutex_);
  /// Returns whether someone went to sleep meanwhile.
  bool fire(Due due) noexcept ROTA_EXCLUDES(mutex_);

  const std::shared_ptr<Clock> clock_;
  const std::string name_;
  const ForkWitness birth_;
  Parker parker_;
  Signal caughtUp_;  // Whenever there may be nothing more to fire, and at the thread's end.

  mutable BriefMutex
      mutex_;  // Also guards each timer's place, and keeps the lookout's parker alive.
  TimerStore store_ ROTA_GUARDED_BY(mutex_);
  SharedHold hold_ ROTA_GUARDED_BY(mutex_);  // For all in the store but the reusable ones.
  std::uint64_t fired_ ROTA_GUARDED_BY(mutex_) = 0;
  // Timers are fired one at a time, which keeps their order.
  bool firing_ ROTA_GUARDED_BY(mutex_) = false;
  // Someone went to sleep meanwhile, so the thread must look again afterwards.
  bool heldUp_ ROTA_GUARDED_BY(mutex_) = false;
  // What the thread sleeps until; the earliest time of all if it is sure to look again.
  TimePoint wakeAt_ ROTA_GUARDED_BY(mutex_) = TimePoint::min();
  Parker* lookout_ ROTA_GUARDED_BY(mutex_) = nullptr;
  TimePoint lookoutAwaits_ ROTA_GUARDED_BY(mutex_) = never;
  bool stopped_ ROTA_GUARDED_BY(mutex_) = false;

  mutable Mutex lifeMutex_;               // Held while the thread is made, and taken before mutex_.
  std::atomic<Life> life_{Life::unborn};  // Written under it. add() reads it to spare the lock.
  boost::thread thread_ ROTA_GUARDED_BY(lifeMutex_);
};

}  // namespace rota::detail
