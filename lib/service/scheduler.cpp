#include "service/scheduler.hpp"

#include "core/chaos.hpp"
#include "core/scope_exit.hpp"

namespace rota::detail {
namespace {

DelayedTask& taskOf(const TimerPtr& timer) noexcept {
  return static_cast<DelayedTask&>(*timer);
}

}  // namespace

void DelayedTask::fire() noexcept {
  Scheduler& scheduler = Scheduler::of(node());
  {
    // Refused only after shutdownNow, when dropping the ticket cancels the task.
    Task ticket = makeTicket(node().self());
    node().dispatch(scheduler, ticket, Admission::alreadyAccepted);
  }
  scheduler.release();
}

void DelayedTask::disarm() noexcept {
  Scheduler::of(node()).disarm(*this);
}

std::optional<Deadline> deadlineOf(Node& node) noexcept {
  if (const auto* task = dynamic_cast<DelayedTask*>(&node)) {
    return task->deadline();
  }
  const auto* job = dynamic_cast<Job*>(&node);
  return job != nullptr ? std::optional(job->latestDeadline()) : std::nullopt;
}

std::chrono::nanoseconds delayOf(Node* node) {
  const std::optional<Deadline> deadline = node != nullptr ? deadlineOf(*node) : std::nullopt;
  if (!deadline) {
    throw boost::future_uninitialized();
  }
  return deadline->remaining(*node->environment().clock);
}

Scheduler::Scheduler(ThreadPoolOptions options)
    : Pool(std::move(options)),
      timers_(std::make_shared<TimerThread>(environment().clock, environment().name)) {}

bool Scheduler::holdFor(Node& node) {
  const Refusal refusal = hold();
  if (!refusal) {
    return true;
  }
  Task ticket = makeTicket(node.self());
  if (refusal != Reason::shutDown) {
    throwRejection(*refusal);  // A policy such as callerRuns would run it early.
  }
  try {
    reject(ticket, *refusal);
  } catch (...) {
    node.cancelUnstarted();
    throw;
  }
  return false;
}

void Scheduler::arm(boost::shared_ptr<DelayedTask> task, bool mayBeDue) {
  DelayedTask& armed = *task;  // The caller has another reference.
  // Queued here and now, it comes before whatever the caller submits next. But it must not overtake
  // a timer that fell due before it.
  if (mayBeDue && isDue(armed) && survives(armed) && timers_->firedIfCaughtUp()) {
    const NoInterruption quiet;
    static_cast<Timer&>(armed).fire();
    return;
  }
  bool added = false;
  {
    const ScopeExit releaseUnlessAdded([&] {
      if (!added) {
        release();
      }
    });
    chaos();
    added = timers_->add(std::move(task));
  }
  if (!added || !survives(armed)) {
    armed.node().cancelUnstarted();
  }
}

bool Scheduler::disarm(Timer& timer) noexcept {
  const bool pending = timers_->remove(timer);
  if (pending) {
    release();
  }
  return pending;
}

void Scheduler::enroll(Job& job) noexcept {
  const std::lock_guard lock(jobsMutex_);
  jobs_.push_back(job);
}

void Scheduler::unenroll(Job& job) noexcept {
  if (isForked()) {
    keepForEver(job.self());  // It stays in the list.
    return;
  }
  const std::lock_guard lock(jobsMutex_);
  jobs_.erase(jobs_.iterator_to(job));
}

std::vector<JobInfo> Scheduler::jobs() const {
  requireSameProcess();
  std::vector<JobInfo> infos;
  const std::lock_guard lock(jobsMutex_);
  for (const Job& job : jobs_) {
    infos.push_back(job.info());
  }
  return infos;
}

void Scheduler::keepDelayed(bool keep) {
  requireSameProcess();
  keepsDelayed_.store(keep);
  cancelWhatDoesNotSurvive();
}

void Scheduler::keepJobs(bool keep) {
  requireSameProcess();
  keepsJobs_.store(keep);
  cancelWhatDoesNotSurvive();
}

bool Scheduler::isDue(const Timer& timer) const noexcept {
  return timer.deadline().isDue(*environment().clock);
}

bool Scheduler::jobsSurvive() const noexcept {
  return state() == State::running ||
         (state() == State::shutdown && keepsJobs() && !closing_.load());
}

bool Scheduler::survives(const DelayedTask& task) const noexcept {
  if (state() != State::shutdown || task.isRunOfJob()) {
    return jobsSurvive();
  }
  return (keepsDelayed() && !closing_.load()) || isDue(task);
}

/// It allocates nothing, since a destructor comes this way.
void Scheduler::cancelWhatDoesNotSurvive() noexcept {
  if (state() == State::running) {
    return;
  }
  const auto keepAlive = shared_from_this();  // A cancelled task may have been the last owner.
  const auto nextJob = [this]() -> NodePtr {
    const std::lock_guard lock(jobsMutex_);
    const auto found = std::ranges::find_if(jobs_, [](const Job& job) { return !job.isClaimed(); });
    return found == jobs_.end() || jobsSurvive() ? nullptr : found->self();
  };
  while (const NodePtr job = nextJob()) {
    job->cancel(false);
  }
  timers_->sweep([this](const TimerPtr& timer) { return !survives(taskOf(timer)); },
                 [this](const TimerPtr& timer) {
                   release();
                   taskOf(timer).node().cancelUnstarted();
                 });
}

void Scheduler::shutdown() {
  const auto keepAlive = shared_from_this();
  Pool::shutdown();
  cancelWhatDoesNotSurvive();
}

std::vector<Task> Scheduler::shutdownNow() {
  const auto keepAlive = shared_from_this();
  std::vector<Task> unrun = Pool::shutdownNow();
  const ScopeExit cancelTheRest([this] { cancelWhatDoesNotSurvive(); });
  const std::vector<TimerPtr> pending = timers_->pending();
  unrun.reserve(unrun.size() + pending.size());
  for (const TimerPtr& timer : pending) {
    if (disarm(*timer)) {
      unrun.push_back(makeTicket(taskOf(timer).node().self()));
    }
  }
  return unrun;
}

void Scheduler::close() {
  const auto keepAlive = shared_from_this();
  closing_.store(true);
  if (timers_->isThisThread() && !isForked()) {
    shutdown();  // The pool cannot end until this thread has queued what is due.
    return;
  }
  Pool::close();
  if (isTerminated() && !isForked()) {
    timers_->join();
  }
}

bool Scheduler::awaitIdle(TimePoint deadline) {
  requireSameProcess();
  // A task that is due counts, though it has yet to reach the queue. So the pool must be seen idle
  // at a time when no timer was on its way there.
  for (;;) {
    const std::optional<std::uint64_t> fired = timers_->awaitCaughtUp(deadline);
    if (!fired || !Pool::awaitIdle(deadline)) {
      return false;
    }
    if (timers_->firedIfCaughtUp() == fired) {
      return true;
    }
  }
}

PoolStats Scheduler::stats() const {
  PoolStats stats = Pool::stats();
  stats.delayed = timers_->size();
  return stats;
}

bool Scheduler::awaitChore(Worker& worker) noexcept {
  return timers_->standIn(worker.parker, worker.signalled);
}

void Scheduler::doChore() noexcept {
  timers_->fireAsStandIn();
}

void Scheduler::tidy() noexcept {
  timers_->stop();
}

}  // namespace rota::detail
