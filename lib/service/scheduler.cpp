#include "service/scheduler.hpp"

#include "core/chaos.hpp"
#include "core/scope_exit.hpp"

namespace rota::detail {

Scheduler::Scheduler(ThreadPoolOptions options, bool inOrder)
    : pool_(*this, std::move(options),
            {.inOrder = inOrder, .maximumFollowsCore = true, .sideline = this}),
      timers_(std::make_shared<TimerThread>(environment().clock, environment().name)),
      standIn_(*timers_),
      rack_(*this, *timers_) {}

Hold Scheduler::holdFor(Node& node) {
  Hold hold = pool_.intake().holdIfOpen();
  return hold ? std::move(hold) : holdSlowly(node);
}

[[gnu::noinline]] Hold Scheduler::holdSlowly(Node& node) {
  Hold hold;
  const Refusal refusal = pool_.intake().takeHold(hold);
  if (!refusal) {
    return hold;
  }
  Task ticket = makeTicket(node.self());
  if (refusal != Reason::shutDown) {
    pool_.rejector().throwRejection(*refusal);  // A policy such as callerRuns would run it early.
  }
  try {
    pool_.rejector().reject(ticket, *refusal);
  } catch (...) {
    node.cancelUnstarted();
    throw;
  }
  return hold;
}

void Scheduler::arm(TimerPtr timer, Hold hold, bool mayBeDue) {
  ROTA_ASSERT(hold);
  auto& armed = static_cast<ScheduledTimer&>(*timer);
  // Queued here and now, it comes before whatever the caller submits next. But it must not overtake
  // a timer that fell due before it.
  if (mayBeDue && isDue(armed) && survives(armed) && timers_->firedIfCaughtUp()) {
    const NoInterruption quiet;
    armed.fire();
    return;
  }
  chaos();
  if (!timers_->add(std::move(timer), std::move(hold)) || !survives(armed)) {
    armed.cancelUnfired();
  }
}

bool Scheduler::armBesideOthers(TimerPtr& timer) {
  auto& armed = static_cast<ScheduledTimer&>(*timer);
  // A trace must hear of a task once it is accepted and before it can fire, which only a hold
  // allows.
  if (!pool_.intake().isOpen() || pool_.probe().isTraced()) {
    return false;
  }
  chaos();
  if (!timers_->addBesideOthers(timer)) {
    return false;
  }
  if (!survives(armed)) {
    armed.cancelUnfired();
  }
  return true;
}

std::optional<std::vector<JobInfo>> Scheduler::jobs() const {
  pool_.requireSameProcess();
  return jobs_.infos();
}

void Scheduler::keepDelayed(bool keep) {
  pool_.requireSameProcess();
  keepsDelayed_.store(keep);
  cancelWhatDoesNotSurvive();
}

void Scheduler::keepJobs(bool keep) {
  pool_.requireSameProcess();
  keepsJobs_.store(keep);
  cancelWhatDoesNotSurvive();
}

bool Scheduler::isDue(const Timer& timer) const noexcept {
  return timer.deadline().isDue(*environment().clock);
}

bool Scheduler::jobsSurvive() const noexcept {
  return pool_.phase() == Phase::running ||
         (pool_.phase() == Phase::shutdown && keepsJobs() && !closing_.load());
}

bool Scheduler::survives(const ScheduledTimer& timer) const noexcept {
  if (pool_.phase() != Phase::shutdown || timer.repeats()) {
    return jobsSurvive();
  }
  return (keepsDelayed() && !closing_.load()) || isDue(timer);
}

TimerRack::Spared Scheduler::sparedOnTheRack() const noexcept {
  if (pool_.phase() != Phase::shutdown) {
    return TimerRack::Spared::none;
  }
  return keepsDelayed() && !closing_.load() ? TimerRack::Spared::all : TimerRack::Spared::thoseDue;
}

/// It allocates nothing, since a destructor comes this way.
void Scheduler::cancelWhatDoesNotSurvive() noexcept {
  if (!isShutdown()) {
    return;
  }
  const auto keepAlive = shared_from_this();  // A cancelled task may have been the last owner.
  rack_.close(sparedOnTheRack());
  while (const NodePtr job = jobsSurvive() ? nullptr : jobs_.firstGoingOn()) {
    job->cancel(pool_.phase() >= Phase::stop);  // Its run may be on another executor.
  }
  timers_->sweep([this](Timer& timer) { return !survives(static_cast<ScheduledTimer&>(timer)); },
                 [](Timer& timer) { static_cast<ScheduledTimer&>(timer).cancelUnfired(); });
}

void Scheduler::shutdown() {
  const auto keepAlive = shared_from_this();
  pool_.lifeCycle().shutdown();
  cancelWhatDoesNotSurvive();
}

std::vector<Task> Scheduler::shutdownNow() {
  const auto keepAlive = shared_from_this();
  std::vector<Task> unrun = pool_.lifeCycle().shutdownNow();
  const ScopeExit cancelTheRest([this] { cancelWhatDoesNotSurvive(); });
  const std::vector<TimerPtr> pending = timers_->pending();
  unrun.reserve(unrun.size() + pending.size());
  for (const TimerPtr& timer : pending) {
    if (auto& unfired = static_cast<ScheduledTimer&>(*timer); disarm(unfired)) {
      unrun.push_back(unfired.asTask());
    }
  }
  return unrun;
}

void Scheduler::close() {
  if (pool_.isForked()) {
    return;
  }
  const auto keepAlive = shared_from_this();
  const NoInterruption quiet;
  closing_.store(true);
  shutdown();
  // The pool cannot end until the timer thread has queued what is due.
  if (!timers_->isThisThread() && pool_.lifeCycle().close()) {
    timers_->join();
  }
}

void Scheduler::disown() noexcept {
  if (pool_.isForked()) {
    keepForEver(weak_from_this().lock());
    return;
  }
  close();
  jobs_.forgetFailed();
}

bool Scheduler::awaitTermination(TimePoint deadline) {
  return pool_.lifeCycle().awaitTermination(deadline) && timers_->join(deadline);
}

bool Scheduler::isTerminated() const {
  return pool_.lifeCycle().isTerminated() && (pool_.isForked() || timers_->hasEnded());
}

bool Scheduler::awaitIdle(TimePoint deadline) {
  pool_.requireSameProcess();
  // A task that is due counts, though it has yet to reach the queue. So the pool must be seen idle
  // at a time when no timer was on its way there.
  for (;;) {
    const std::optional<std::uint64_t> fired = timers_->awaitCaughtUp(deadline);
    if (!fired || !pool_.lifeCycle().awaitIdle(deadline)) {
      return false;
    }
    if (timers_->firedIfCaughtUp() == fired) {
      return true;
    }
  }
}

}  // namespace rota::detail
