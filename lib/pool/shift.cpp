#include "pool/shift.hpp"

#include <algorithm>
#include <utility>

#include "core/chaos.hpp"
#include "core/timekeeper.hpp"

namespace rota::detail {

constinit thread_local Shift* Shift::instance = nullptr;

Shift::Shift(PoolParts& pool, const Runner& runner, Recruiter recruiter, Worker& worker) noexcept
    : pool_(pool), runner_(runner), recruiter_(recruiter), worker_(worker) {
  ROTA_ASSERT(instance == nullptr);
  instance = this;
  Doings::adopt(&worker_.doings);
}

Shift::~Shift() {
  Doings::adopt(nullptr);
  instance = nullptr;
}

[[gnu::flatten]] void Shift::work() noexcept {
  Task task = std::move(worker_.mailbox);
  // One that was started for forks must search, even after a hook, so that it passes them on.
  for (bool found = task || search(task); found; found = task || look(task) || search(task)) {
    ROTA_ASSERT(worker_.busy.load(std::memory_order_relaxed));
    if (task) [[likely]] {
      lastWasBare_ = controlOf(task) == nullptr;
      runner_.run(worker_, task, pool_.work);
    } else if (stolen_ != nullptr) {
      const Doing running(Doing::Verb::runsFork, nullptr, never);
      std::exchange(stolen_, nullptr)->run();
    } else {
      pool_.role.sideline->doChore();
    }
  }
}

/// A diverted worker may be one too many, so it steals only once `rest` has let it stay.
bool Shift::look(Task& task) noexcept {
  return pool_.work.take(task) || (!pool_.run.isDiverted(std::memory_order_relaxed) && steal());
}

bool Shift::steal() noexcept {
  ForkBoard& forks = pool_.work.forks();
  stolen_ = forks.isInUse() ? forks.steal(thief_) : nullptr;
  return stolen_ != nullptr;
}

const ForkHost& Shift::forkHost() noexcept {
  return forkHost_ ? *forkHost_
                   : forkHost_.emplace(recruiter_, ForkBoard::User::worker, worker_.index);
}

bool Shift::leavesTasksToOthers() noexcept {
  const auto halted = [this] { return pool_.run.isHalted(Decision(pool_)); };
  return pool_.idle.count().any() || (pool_.run.isDiverted() && halted());
}

bool Shift::runForWaiter(TaskControl& task) {
  if (pool_.idle.haveLookout() && !pool_.birth.forked()) [[unlikely]] {
    Decision(pool_).wakeOne();  // It counts on this worker, which is about to wait.
  }
  {
    const Gate::Pass pass(pool_.run.consumers());
    if (leavesTasksToOthers()) {
      return false;
    }
    chaos();
    if (!task.claimFrom(pool_.work)) {
      return true;
    }
  }
  const NoInterruption quiet;
  const int unshown = worker_.doings.isEmpty() ? 1 : 0;
  worker_.unshown.add(unshown);
  runner_.runClaimed(worker_, task);
  worker_.unshown.add(-unshown);
  return true;
}

/// Returns false once the worker has retired. Otherwise it has a task, a fork, or else a chore.
[[gnu::noinline]] bool Shift::search(Task& task) noexcept {
  forkHost_.reset();
  if (worker_.busy.load(std::memory_order_relaxed)) {
    pool_.idle.beginSearch();
    worker_.busy.store(false, std::memory_order_release);
  }
  bool found = spinForWork(task);
  while (!found) {
    pool_.probe.mark(nullptr, Event::Kind::rests);
    const Rested rested = rest();
    if (rested == Rested::retired) {
      pool_.probe.mark(nullptr, Event::Kind::rests);
      break;
    }
    if (worker_.mailbox) {
      task = std::move(worker_.mailbox);
      return true;  // It was hired, which ended its search.
    }
    found = pool_.work.take(task) || rested == Rested::forChore || steal() || spinForWork(task);
  }
  worker_.busy.store(found, std::memory_order_release);
  chaos();
  endSearch();
  if (!found && !pool_.run.isRunning()) {
    Decision(pool_).wakeAll();  // Whatever let this worker go lets the others go too.
  }
  return found;
}

bool Shift::spinForWork(Task& task) noexcept {
  const bool tasksComeByQueue =
      pool_.work.backlog().capacity() > 0 &&
      (pool_.run.isOpen(std::memory_order_relaxed) || (!pool_.growsFirst && pool_.run.isRunning()));
  // A manual clock is waiting for us to park.
  if ((!tasksComeByQueue && !pool_.work.forks().isInUse()) ||
      keeperOf(*pool_.environment.clock).activity() != nullptr) {
    return false;
  }
  const std::uint64_t run = runSinceLastSpin();
  return pool_.idle.asSpinner([&] { return spinner_.until([&] { return look(task); }, run); });
}

/// What a worker stands back by, up to what a wake-up takes. Not for futures, whose submitter would
/// sit through that wait for the last of them.
///
/// Gain: without it the execute row costs 1.3 times as much.
std::uint64_t Shift::runSinceLastSpin() noexcept {
  constexpr std::uint64_t longestRun = 256;
  const std::uint64_t completed = worker_.tally.completed.get();
  const std::uint64_t run = completed - std::exchange(completedAtLastSpin_, completed);
  return lastWasBare_ ? std::min(run, longestRun) : 0;
}

void Shift::endSearch() noexcept {
  const IdleWorkers::Count left = pool_.idle.endSearch();
  chaos();
  if (left.anySearching()) {
    return;
  }
  if (!left.anySleeping()) {
    // Pairs with runForWaiter() and Intake::handOff(): either they see that nobody is free, or we
    // see them.
    pool_.noneFree.notifyAll();
    if (pool_.growsFirst) {
      pool_.roomMade.notifyAll();
    }
  } else if (pool_.idle.needWaking() && pool_.work.hasTasks()) {
    pool_.work.announce();
  }
  recruiter_.passOn();
}

/// Sleeps until there may be work. Returns as a searcher, hired or retired.
Shift::Rested Shift::rest() noexcept {
  pool_.work.trim();
  chaos();
  std::optional<Nap> nap;
  {
    Decision decision(pool_);
    if (tryRetire(decision, false)) {
      return Rested::retired;
    }
    nap = lieDown(decision);
  }
  while (nap) {
    const bool hasChore = nap->takesChores && pool_.role.sideline->awaitChore(worker_);
    if (!hasChore && sleep(nap->length)) {
      break;
    }
    chaos();
    if (Decision decision(pool_); pool_.idle.remove(decision, worker_)) {
      if (hasChore) {
        return Rested::forChore;
      }
      if (!nap->isWatch) {
        return tryRetire(decision, true) ? Rested::retired : Rested::toSearch;
      }
      nap = lieDown(decision);  // In the same decision, so that an idle pool stays so.
      continue;
    }
    sleep(std::nullopt);  // A waker chose us just now, and may bring a task.
    break;
  }
  return Rested::toSearch;
}

/// Becomes a sleeper, unless the last look finds a reason not to.
std::optional<Shift::Nap> Shift::lieDown(Decision& decision) noexcept {
  worker_.completedAtLastRest = worker_.tally.completed.get();
  const bool watches = shouldKeepWatch(decision);
  // Announce before the last look. Pairs with the count read in WorkSource::announce(): either we
  // see the new work, or its producer sees us.
  watches ? pool_.idle.pushLookout(decision, worker_, decision.crew().onDuty())
          : pool_.idle.push(decision, worker_);
  chaos();
  const bool halted = pool_.run.isHalted(decision);
  // A purge may have taken the task that tryRetire() stayed for, and then it wakes nobody.
  if ((!halted && !watches && pool_.work.hasTasks()) || pool_.isFinished(decision) ||
      pool_.work.forks().lastLook()) {
    pool_.idle.remove(decision, worker_);
    return std::nullopt;
  }
  if (watches) {
    return Nap{.length = Lookout::watch, .isWatch = true};
  }
  if (pool_.stateChanged.hasWaiters() && pool_.isIdle(decision)) {
    decision.notify(pool_.stateChanged);
  }
  if (pool_.growsFirst) {
    decision.notify(pool_.roomMade);
  }
  if (mayTimeOut(decision)) {
    return Nap{.length = decision.crew().limits().keepAlive};
  }
  if (isSpare(decision)) {
    pool_.run.stayForHolds(decision);
  }
  return Nap{.length = std::nullopt, .takesChores = !halted && pool_.role.sideline != nullptr};
}

/// Not if sleepers are handed their tasks, or if a stream could keep overtaking one. Nor on a
/// manual clock, where a watch might never end.
bool Shift::shouldKeepWatch(const Decision& decision) noexcept {
  Timekeeper& time = keeperOf(*pool_.environment.clock);
  const Backlog& backlog = pool_.work.backlog();
  const Crew& crew = decision.crew();
  if (pool_.growsFirst || !backlog.keepsOrder() || time.activity() != nullptr ||
      !pool_.run.isRunning() || pool_.run.isDiverted() || pool_.idle.haveLookout() ||
      pool_.idle.sleeping(decision) + 1 >= crew.onDuty()) {
    return false;
  }
  return whim() ||
         (crew.longestRun() >= Lookout::shortestStream &&
          lookout_.othersKeepUp(time.now(), crew.completed() - worker_.tally.completed.get(),
                                backlog.sizeAtMost()));
}

/// Returns true when signalled, and false if `length` passes first.
bool Shift::sleep(std::optional<Duration> length) noexcept {
  Timekeeper& time = keeperOf(*pool_.environment.clock);
  const TimePoint deadline = length ? after(time.now(), *length) : never;
  while (!worker_.signalled.load(std::memory_order_acquire)) {
    if (deadline != never && time.now() >= deadline) {
      return false;
    }
    time.sleepUntil(worker_.parker, deadline);
  }
  return true;
}

bool Shift::isSpare(const Decision& decision) const noexcept {
  const Crew& crew = decision.crew();
  return (crew.limits().coreTimesOut || crew.onDuty() > crew.limits().core) &&
         !pool_.run.isPaused(decision);
}

bool Shift::mayTimeOut(const Decision& decision) const noexcept {
  return isSpare(decision) && (decision.crew().onDuty() > 1 || !pool_.run.isHeld());
}

/// By a searcher. Takes it off duty if it has a reason to go and may.
bool Shift::tryRetire(Decision& decision, bool timedOut) noexcept {
  Crew& crew = decision.crew();
  const bool done = pool_.isFinished(decision);
  const bool surplus = crew.onDuty() > crew.limits().maximum;
  if (!done && !surplus && !(timedOut && mayTimeOut(decision))) {
    return false;
  }
  // Announce before the last look. Pairs with the pass in Intake::offer(): either a producer sees
  // the pool short of a worker and starts one, or we see that producer, its hold or its task.
  decision.publish(1);
  chaos();
  if (!done && !surplus && !pool_.run.isOpen() &&
      (!pool_.run.producers().isEmpty() || (crew.onDuty() == 1 && pool_.run.isHeld()) ||
       !pool_.work.isDrained())) {
    decision.publish();
    return false;
  }
  crew.retire(worker_);
  if (!done) {
    crew.noteChange();
  }
  decision.notify(pool_.roomMade);
  return true;
}

}  // namespace rota::detail
