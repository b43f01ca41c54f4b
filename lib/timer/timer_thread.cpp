#include "timer/timer_thread.hpp"

#include <utility>

#include "core/assert.hpp"
#include "core/chaos.hpp"
#include "core/timekeeper.hpp"
#include "core/waiter.hpp"
#include "platform/this_thread.hpp"

namespace rota::detail {

TimerThread::TimerThread(std::shared_ptr<Clock> clock, std::string name)
    : clock_(std::move(clock)),
      name_(std::move(name)),
      parker_(keeperOf(*clock_).activity()),
      store_(*clock_) {}

TimerThread::~TimerThread() {
  if (thread_.joinable()) {
    thread_.detach();
  }
}

bool TimerThread::insert(TimerPtr& timer, Hold* hold) {
  if (timer->deadline().line == Deadline::Line::wall) {
    keeperOf(*clock_).watchWallClock();
  }
  ensureStarted();
  {
    const Lock lock(mutex_);
    if (timer->removed_.load(std::memory_order_relaxed) || stopped_ ||
        (hold == nullptr && !hold_.isInUse())) {
      return false;
    }
    const TimePoint lookAgainAt = store_.add(timer);
    hold_.join(hold);
    if (lookAgainAt >= wakeAt_) {
      return true;
    }
    wakeAt_ = TimePoint::min();
  }
  parker_.unpark();
  return true;
}

TimerPtr TimerThread::remove(Timer& timer) noexcept {
  if (timer.removed_.load(std::memory_order_relaxed) || isForked()) {
    return nullptr;
  }
  // The thread is left to wake for nothing once, which is cheaper than telling it each time.
  Hold last;
  const Lock lock(mutex_);
  timer.removed_.store(true, std::memory_order_relaxed);
  TimerPtr removed = store_.remove(timer);
  if (removed) {
    last = hold_.leave();
  }
  return removed;
}

std::vector<TimerPtr> TimerThread::pending() const {
  const Lock lock(mutex_);
  return store_.inOrder();
}

std::size_t TimerThread::size() const noexcept {
  const Lock lock(mutex_);
  return store_.size();
}

std::optional<std::uint64_t> TimerThread::firedIfCaughtUp() const noexcept {
  const Lock lock(mutex_);
  const TimerStore::Next first = store_.next();
  const bool behind = firing_ || first.isDue() || first.mustSortFirst;
  return stopped_ || !behind ? std::optional(fired_) : std::nullopt;
}

std::optional<std::uint64_t> TimerThread::awaitCaughtUp(TimePoint deadline) {
  std::optional<std::uint64_t> fired;
  waitUntil(caughtUp_, deadline, [&] {
    fired = firedIfCaughtUp();
    return fired.has_value();
  });
  return fired;
}

TimePoint TimerThread::lookOut(Parker& parker) noexcept {
  const Lock lock(mutex_);
  ROTA_ASSERT(lookout_ == nullptr || lookout_ == &parker);
  lookout_ = &parker;
  heldUp_ = heldUp_ || firing_;
  lookoutAwaits_ = firing_ || stopped_ ? never : store_.next().dueAt;
  return lookoutAwaits_;
}

void TimerThread::stopLookingOut() noexcept {
  const Lock lock(mutex_);
  lookout_ = nullptr;
}

void TimerThread::fireIfDue() noexcept {
  Due due;
  {
    const Lock lock(mutex_);
    due = beginFiring(store_.next());
  }
  if (due.timer) {
    if (fire(std::move(due))) {
      parker_.unpark();
    }
    caughtUp_.notifyAll();
  }
}

bool TimerThread::isThisThread() const noexcept {
  const ThreadContext* thread = ThreadContext::current();
  return thread != nullptr && &thread->parker() == &parker_;
}

void TimerThread::stop() noexcept {
  {
    const Lock lock(mutex_);
    stopped_ = true;
  }
  caughtUp_.notifyAll();
  parker_.unpark();
}

bool TimerThread::hasEnded() const noexcept {
  ROTA_ASSERT(isStopped());
  const Lock lock(lifeMutex_);
  return life_.load() != Life::running;
}

bool TimerThread::isStopped() const noexcept {
  const Lock lock(mutex_);
  return stopped_;
}

bool TimerThread::join(TimePoint deadline) noexcept {
  const NoInterruption quiet;
  if (isThisThread()) {
    return true;
  }
  if (!waitUntil(caughtUp_, deadline, [this] { return hasEnded(); })) {
    return false;
  }
  boost::thread thread;
  {
    const Lock lock(lifeMutex_);
    thread.swap(thread_);
  }
  if (thread.joinable() && thread.get_id() != boost::this_thread::get_id()) {
    thread.join();
  } else {
    thread.detach();
  }
  return true;
}

[[gnu::noinline]] void TimerThread::start() {
  const Lock lock(lifeMutex_);
  if (life_.load() != Life::unborn || isStopped()) {
    return;
  }
  thread_ = startOwnThread([self = shared_from_this()] { self->run(); });
  if (Activity* activity = keeperOf(*clock_).activity()) {
    activity->enter();
  }
  life_.store(Life::running);
}

void TimerThread::run() noexcept {
  {
    const Lock counted(lifeMutex_);  // It must not park before start() has counted it as awake.
  }
  nameThisThread(name_, "-timer");
  Timekeeper& time = keeperOf(*clock_);
  {
    const ThreadContext context(ThreadContext::Role::timer, parker_, *clock_);
    const Enlisted hearsOfSteps(time.wallStepped(), parker_);
    Waiter::bringParker(&parker_);
    while (step()) {
    }
    Waiter::bringParker(nullptr);
  }
  {
    const Lock lock(lifeMutex_);
    life_.store(Life::ended);
  }
  caughtUp_.notifyAll();
  if (Activity* activity = time.activity()) {
    activity->leave();
  }
}

bool TimerThread::step() noexcept {
  Due due;
  TimePoint alarm = never;
  {
    const Lock lock(mutex_);
    if (stopped_) {
      return false;
    }
    store_.tidy();
    const TimerStore::Next first = store_.next();
    due = beginFiring(first);
    if (!due.timer) {
      heldUp_ = firing_;  // By another thread. Whatever else is due waits its turn.
      alarm = first.isDue() ? never : first.wakeAt;
    }
    wakeAt_ = due.timer ? TimePoint::min() : alarm;
    if (lookout_ != nullptr && !firing_ && first.dueAt < lookoutAwaits_) {
      lookout_->unpark();
    }
  }
  if (due.timer) {
    fire(std::move(due));
  } else {
    caughtUp_.notifyAll();
    keeperOf(*clock_).sleepUntil(parker_, alarm);
  }
  return true;
}

TimerThread::Due TimerThread::beginFiring(const TimerStore::Next& first) noexcept {
  if (!first.isDue() || firing_ || stopped_) {
    return {};
  }
  firing_ = true;
  ++fired_;
  TimerPtr due = store_.remove(*first.timer);
  if (due->isReusable()) {
    return {TimerPtr(TimerPtr(), &due->fallDue())};
  }
  return {std::move(due), hold_.leaveWithOwn()};
}

bool TimerThread::fire(Due due) noexcept {
  chaos();
  due.timer->fire();
  due.untilFired = {};
  due.timer = nullptr;
  const Lock lock(mutex_);
  ROTA_ASSERT(firing_);
  firing_ = false;
  return std::exchange(heldUp_, false);
}

}  // namespace rota::detail
