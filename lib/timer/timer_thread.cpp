#include "timer/timer_thread.hpp"

#include <algorithm>
#include <tuple>

#include "core/chaos.hpp"
#include "core/timekeeper.hpp"
#include "core/waiter.hpp"

namespace rota::detail {
namespace {

/// How long before the first of them is due the unsorted timers begin to be sorted. That takes tens
/// of milliseconds for a million, in slices so that the lock is never held for long.
constexpr std::chrono::nanoseconds sortingLead = std::chrono::seconds(1);
constexpr std::size_t sortingSlice = 256;

}  // namespace

TimerThread::TimerThread(std::shared_ptr<Clock> clock, std::string name)
    : clock_(std::move(clock)), name_(std::move(name)), parker_(keeperOf(*clock_).activity()) {}

TimerThread::~TimerThread() {
  if (thread_.joinable()) {
    thread_.detach();
  }
}

std::shared_ptr<TimerThread> TimerThread::forTimeouts(const std::shared_ptr<Clock>& clock) {
  Timekeeper& time = keeperOf(*clock);
  const std::lock_guard lock(time.mutex);
  if (auto existing = time.timeoutThread.lock()) {
    return std::static_pointer_cast<TimerThread>(std::move(existing));
  }
  const auto timers = std::make_shared<TimerThread>(clock, "rota");
  std::shared_ptr<TimerThread> handle(timers.get(), [owner = timers](TimerThread*) mutable {
    std::exchange(owner, nullptr)->stop();
  });
  time.timeoutThread = handle;
  if (clock == Clock::real()) {
    time.lastingTimeoutThread = handle;
  }
  return handle;
}

TimerHeap& TimerThread::heapOf(const Timer& timer) noexcept {
  return heaps_[static_cast<std::size_t>(timer.line_)];
}

bool TimerThread::add(TimerPtr timer) {
  const Deadline deadline = timer->deadline();
  if (deadline.line == Deadline::Line::wall) {
    keeperOf(*clock_).watchWallClock();
  }
  Lock lock(mutex_);
  if (timer->removed_ || stopped_) {
    return false;
  }
  if (!started_) {
    start();
    started_ = true;
  }
  if (store(timer)) {
    wakeAt_ = TimePoint::min();
    lock.unlock();
    parker_.unpark();
  }
  return true;
}

bool TimerThread::store(TimerPtr& timer) {
  const Timer& added = *timer;
  TimerHeap& heap = heapOf(added);
  if (added.line_ == Deadline::Line::wall) {
    heap.insert(timer, added_++);
    return added.position_ == 0;
  }
  if (added.at_ < heap.unsortedFrom() && added.deadline().remaining(*clock_) < 2 * sortingLead) {
    heap.insert(timer, added_++);
    return TimePoint(added.at_) < wakeAt_;
  }
  heap.insertUnsorted(timer, added_++);
  return TimePoint(added.at_ - sortingLead) < wakeAt_;
}

bool TimerThread::remove(Timer& timer) noexcept {
  if (birth_.forked()) [[unlikely]] {
    return false;
  }
  // The thread is left to wake for nothing once, which is cheaper than telling it each time.
  TimerPtr removed;
  const Lock lock(mutex_);
  timer.removed_ = true;
  removed = heapOf(timer).remove(timer);
  return removed != nullptr;
}

std::vector<TimerPtr> TimerThread::pending() const {
  std::vector<TimerHeap::Entry> entries;
  {
    const Lock lock(mutex_);
    for (const TimerHeap& heap : heaps_) {
      entries.insert(entries.end(), heap.entries().begin(), heap.entries().end());
    }
  }
  const auto wallAhead = clock_->wallTime().time_since_epoch() - clock_->now().time_since_epoch();
  for (TimerHeap::Entry& entry : entries) {
    if (entry.timer->line_ == Deadline::Line::wall) {
      entry.at = saturatingSum(entry.at, -wallAhead);
    }
  }
  std::sort(entries.begin(), entries.end());
  std::vector<TimerPtr> timers(entries.size());
  std::ranges::transform(entries, timers.begin(), &TimerHeap::Entry::timer);
  return timers;
}

std::size_t TimerThread::size() const noexcept {
  const Lock lock(mutex_);
  return heaps_[0].entries().size() + heaps_[1].entries().size();
}

std::optional<std::uint64_t> TimerThread::firedIfCaughtUp() const noexcept {
  const Lock lock(mutex_);
  const Next first = next();
  const bool behind = firing_ || first.isDue() || first.mustSortFirst;
  return stopped_ || !behind ? std::optional(fired_) : std::nullopt;
}

std::optional<std::uint64_t> TimerThread::awaitCaughtUp(TimePoint deadline) {
  std::optional<std::uint64_t> fired;
  waitUntil(caughtUp_, mutex_, deadline, [&] {
    fired = firedIfCaughtUp();
    return fired.has_value();
  });
  return fired;
}

bool TimerThread::isThisThread() const noexcept {
  const ThreadContext* thread = ThreadContext::current();
  return thread != nullptr && &thread->parker() == &parker_;
}

void TimerThread::stop() noexcept {
  {
    const Lock lock(mutex_);
    stopped_ = true;
    caughtUp_.notifyAll();
  }
  parker_.unpark();
}

void TimerThread::join() noexcept {
  Lock lock(mutex_);
  if (!thread_.joinable() || isThisThread()) {
    return;
  }
  boost::thread thread = std::move(thread_);
  lock.unlock();
  const NoInterruption quiet;
  thread.join();
}

void TimerThread::start() {
  // The body gives up its reference as it ends, or the handle in thread_ would keep it for ever.
  thread_ =
      boost::thread([self = shared_from_this()]() mutable { std::exchange(self, nullptr)->run(); });
  if (Activity* activity = keeperOf(*clock_).activity()) {
    activity->enter();  // The thread cannot park before we let go of the mutex.
  }
}

TimerThread::Next TimerThread::next() const noexcept {
  // Steady time is read first, so that a jump between the two reads makes us early and not late.
  const TimePoint now = clock_->now();
  const TimePoint unsortedFrom(heaps_.front().unsortedFrom());
  if (unsortedFrom <= now) {
    return {.wakeAt = now, .mustSortFirst = true};
  }
  Next best;
  for (const TimerHeap& heap : heaps_) {
    const TimerHeap::Entry* entry = heap.first();
    if (entry == nullptr || entry->timer->deadline().isNever()) {
      continue;
    }
    const auto remaining = entry->timer->line_ == Deadline::Line::steady
                               ? between(now, TimePoint(entry->at))
                               : between(clock_->wallTime(), WallTime(entry->at));
    if (best.entry == nullptr ||
        std::tie(remaining, entry->sequence) < std::tie(best.remaining, best.entry->sequence)) {
      best = {entry, remaining, after(now, remaining)};
    }
  }
  best.wakeAt = std::min(best.dueAt, unsortedFrom == never ? never : unsortedFrom - sortingLead);
  return best;
}

void TimerThread::sortWhatIsNear() noexcept {
  TimerHeap& heap = heaps_.front();
  const TimePoint from(heap.unsortedFrom());
  if (from != never && from - sortingLead <= clock_->now()) {
    heap.sort(sortingSlice);
  }
}

/// Lets go of the lock meanwhile.
void TimerThread::fire(Lock& lock, const Next& first) noexcept {
  firing_ = true;
  ++fired_;
  TimerPtr due = heapOf(*first.entry->timer).remove(*first.entry->timer);
  lock.unlock();
  chaos();
  due->fire();
  due = nullptr;
  lock.lock();
  firing_ = false;
}

void TimerThread::run() noexcept {
  nameThisThread(name_, "-timer");
  wakePunctually();
  Timekeeper& time = keeperOf(*clock_);
  const ThreadContext context(parker_, *clock_);
  const WaitList::Enlisted hearsOfSteps(time.wallWatchers, time.mutex, parker_);
  for (Lock lock(mutex_); !stopped_;) {
    sortWhatIsNear();
    const Next first = next();
    if (first.isDue() && !firing_) {
      wakeAt_ = TimePoint::min();
      fire(lock, first);
      continue;
    }
    heldUp_ = firing_;  // By a stand-in. Whatever else is due waits its turn.
    const TimePoint alarm = wakeAt_ = first.isDue() ? never : first.wakeAt;
    caughtUp_.notifyAll();
    remindStandIn(first);
    lock.unlock();
    time.sleepUntil(parker_, alarm);
    lock.lock();
  }
  if (Activity* activity = time.activity()) {
    activity->leave();
  }
}

}  // namespace rota::detail
