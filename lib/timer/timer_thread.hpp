#pragma once

#include <rota/core/clock.hpp>
#include <rota/core/detail/wait_list.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/fork.hpp"
#include "core/parker.hpp"
#include "core/spin.hpp"
#include "core/thread_context.hpp"
#include "timer/head_start.hpp"
#include "timer/timer_heap.hpp"

namespace rota::detail {

/// A store of timers, and the thread that sleeps until the next is due and fires them in order.
/// The thread starts with the first timer, and keeps this object alive until `stop`.
class TimerThread : public std::enable_shared_from_this<TimerThread> {
 public:
  TimerThread(std::shared_ptr<Clock> clock, std::string name);
  ~TimerThread();

  /// The one that serves all timeouts on `clock`. It stops when the last of these pointers goes;
  /// the real clock's never does.
  static std::shared_ptr<TimerThread> forTimeouts(const std::shared_ptr<Clock>& clock);

  /// Returns false if the timer has been removed already, or the thread stopped.
  /// Throws, changing nothing, if there is no memory or the thread cannot start.
  bool add(TimerPtr timer);

  /// Returns false if the timer is not here: it has fired, is about to, or has yet to be added.
  /// In the child of a fork, where it will never fire, it is left alone likewise.
  bool remove(Timer& timer) noexcept;

  /// Takes out each timer that is `unwanted`, which is asked under the lock, and hands it to
  /// `dispose` outside it. It allocates nothing. A timer added meanwhile may be passed over.
  template <class Predicate, class Disposer>
  void sweep(const Predicate& unwanted, const Disposer& dispose) noexcept {
    // Removals move entries about, so only a pass that finds nothing proves that none is left.
    for (TimerHeap& heap : heaps_) {
      for (std::size_t from = wholeHeap; from != 0;) {
        const bool wholePass = from == wholeHeap;
        const TimerPtr timer = takeLastBefore(heap, from, unwanted);
        if (timer) {
          dispose(timer);
        }
        if (from == 0 && (timer || !wholePass)) {
          from = wholeHeap;
        }
      }
    }
  }

  /// The timers not yet fired, soonest first.
  [[nodiscard]] std::vector<TimerPtr> pending() const;
  [[nodiscard]] std::size_t size() const noexcept;

  /// How many timers have fired; or nothing while one is due or still firing.
  [[nodiscard]] std::optional<std::uint64_t> firedIfCaughtUp() const noexcept;
  /// Waits for that count, until a deadline in real time.
  [[nodiscard]] std::optional<std::uint64_t> awaitCaughtUp(TimePoint deadline);

  // Firing on the thread that is to run the task: stand_in.cpp.
  /// Parks an idle worker until the first timer is due, and returns true. Returns false once it is
  /// `calledAway`, whose setter must unpark it; or at once, if no stand-in is wanted.
  [[nodiscard]] bool standIn(Parker& parker, const std::atomic<bool>& calledAway) noexcept;
  /// Fires the first timer, if it is due and no other is being fired.
  void fireAsStandIn() noexcept;

  [[nodiscard]] bool isThisThread() const noexcept;
  void stop() noexcept;
  /// After `stop`. Does nothing on the thread itself.
  void join() noexcept;

 private:
  using Lock = std::unique_lock<BriefMutex>;

  struct Next {
    const TimerHeap::Entry* entry = nullptr;
    std::chrono::nanoseconds remaining{};
    TimePoint dueAt = never;
    TimePoint wakeAt = never;    ///< Sooner, if there is sorting to do.
    bool mustSortFirst = false;  ///< An unsorted timer may be due.

    [[nodiscard]] bool isDue() const noexcept {
      return entry != nullptr && remaining <= std::chrono::nanoseconds::zero();
    }
  };

  static constexpr std::size_t wholeHeap = std::numeric_limits<std::size_t>::max();

  /// Searches down from `position`, and leaves that where the search ended.
  template <class Predicate>
  TimerPtr takeLastBefore(TimerHeap& heap, std::size_t& position,
                          const Predicate& matches) noexcept {
    const Lock lock(mutex_);
    for (position = std::min(position, heap.entries().size()); position > 0;) {
      if (const TimerPtr& timer = heap.entries()[--position].timer; matches(timer)) {
        return heap.remove(*timer);
      }
    }
    return nullptr;
  }

  [[nodiscard]] TimerHeap& heapOf(const Timer& timer) noexcept;
  void start();
  /// Returns whether the thread must look again.
  bool store(TimerPtr& timer);
  void run() noexcept;
  void sortWhatIsNear() noexcept;
  void fire(Lock& lock, const Next& first) noexcept;
  void remindStandIn(const Next& first) noexcept;
  [[nodiscard]] Next next() const noexcept;

  const std::shared_ptr<Clock> clock_;
  const std::string name_;
  const ForkWitness birth_;
  Parker parker_;

  mutable BriefMutex mutex_;        // Guards the rest, and each timer's position.
  std::array<TimerHeap, 2> heaps_;  // One for each time line.
  std::uint64_t added_ = 0;
  std::uint64_t fired_ = 0;
  bool firing_ = false;  // Timers are fired one at a time, which keeps their order.
  bool heldUp_ = false;  // Someone went to sleep meanwhile, so the thread must look again after.
  WaitList caughtUp_;    // Told whenever there may be nothing more to fire.
  // What the thread sleeps until. Only a timer before that, or on the wall clock, needs to wake it.
  TimePoint wakeAt_ = TimePoint::min();
  Parker* standIn_ = nullptr;
  TimePoint standInAwaits_ = never;  // The deadline that its alarm is set for.
  HeadStart headStart_;
  bool started_ = false;
  bool stopped_ = false;
  boost::thread thread_;
};

}  // namespace rota::detail
