#include "pool/pool.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/processors.hpp"
#include "core/text.hpp"

namespace rota::detail {
namespace {

std::string nameOrDefault(std::string name) {
  static std::atomic<unsigned> unnamed{0};  // Deals out numbers; orders nothing.
  return name.empty() ? "pool-" + std::to_string(++unnamed) : std::move(name);
}

}  // namespace

Pool::Pool(ThreadPoolOptions options, bool inOrder)
    : limits_(Limits::from(options)),
      factory_(std::make_shared<const ThreadFactory>(
          options.threadFactory ? std::move(options.threadFactory) : makeThreadFactory())),
      rejection_(std::move(options.rejection)),
      inOrder_(inOrder),
      timeTasks_(options.timeTasks),
      growsFirst_(options.growth == Growth::beforeQueueing || options.queue.capacity() == 0),
      environment_{.name = nameOrDefault(std::move(options.name)),
                   .clock = options.clock ? options.clock : Clock::real(),
                   .decorate = std::move(options.decorate),
                   .onError = std::move(options.onError),
                   .interruptThreads = options.interruptThreads},
      hooks_{std::move(options.onThreadStart), std::move(options.onThreadExit),
             std::move(options.beforeExecute), std::move(options.afterExecute),
             std::move(options.terminated)},
      observed_(timeTasks_ || hooks_.beforeExecute || hooks_.afterExecute),
      runsStreaks_(!observed_ && options.queue.kind() == WorkQueue::Kind::segmented),
      mostSpinners_(std::max(1U, static_cast<unsigned>(processorsInAffinityMask() / 2))),
      backlog_(options.queue, *this) {
  history_.name = environment_.name;
  if (timeTasks_) {
    history_.queueWait.emplace();
    history_.runTime.emplace();
  }
}

Pool::~Pool() {
  if (lastToExit_.joinable()) {
    lastToExit_.detach();  // Nobody closed the pool from outside, and this may be that very thread.
  }
}

void Pool::requireSameProcess() const {
  birth_.requireSameProcess(environment_.name);
}

Pool::Lock Pool::locked() const {
  requireSameProcess();
  return Lock(mutex_);
}

void Pool::refreshFlags() noexcept {
  const std::size_t enough = std::max<std::size_t>(threadsBeforeQueueing(), 1);
  open_.store(state() == State::running && started_ >= enough);
  diverted_.store(paused_ || state() >= State::stop || started_ > limits_.maximum);
}

Limits Pool::limits() const {
  const Lock lock = locked();
  return limits_;
}

void Pool::changeLimits(const std::function<void(Limits&)>& change) {
  Lock lock = locked();
  Limits changed = limits_;
  change(changed);
  changed.validate();
  const std::size_t before = threadsBeforeQueueing();
  const Limits old = std::exchange(limits_, changed);
  refreshFlags();
  if (const std::size_t after = threadsBeforeQueueing(); after > before) {
    ++staffingChanges_;
    // Counts the queue after writing open_. Pairs with the read of open_ after the push in admit().
    startWorkersForBacklog(lock, after - before);
  }
  roomMade_.notifyAll();
  lock.unlock();
  if (changed != old) {
    wakeAll();
  }
}

ThreadFactory Pool::threadFactory() const {
  Lock lock = locked();
  const std::shared_ptr<const ThreadFactory> factory = factory_;
  lock.unlock();
  return *factory;
}

void Pool::setThreadFactory(ThreadFactory factory) {
  requireCallable(factory, "threadFactory");
  auto other = std::make_shared<const ThreadFactory>(std::move(factory));
  const Lock lock = locked();
  factory_.swap(other);
}

RejectionPolicy Pool::rejectionPolicy() const {
  const Lock lock = locked();
  return rejection_;
}

void Pool::setRejectionPolicy(RejectionPolicy policy) {
  const Lock lock = locked();
  std::swap(rejection_, policy);
}

Backlog& Pool::backlog() {
  requireSameProcess();
  return backlog_;
}

PoolStats Pool::stats() const {
  const Lock lock = locked();
  PoolStats stats = history_;
  stats.threads = started_;
  stats.queued = backlog_.size();
  for (const auto& worker : workers_) {
    stats.active += worker->busy.load(std::memory_order_acquire) ? 1U : 0U;
    worker->tally.addTo(stats);
  }
  return stats;
}

std::vector<WorkerInfo> Pool::workers() const {
  std::vector<WorkerInfo> infos;
  const Lock lock = locked();
  for (const auto& worker : workers_) {
    if (!worker->thread.joinable()) {
      continue;
    }
    WorkerInfo& info = infos.emplace_back();
    info.name = environment_.name + worker->suffix;
    const std::lock_guard reading(worker->currentMutex);
    info.busy = worker->busy.load(std::memory_order_acquire);
    if (info.busy) {
      info.task = environment_.infoFor(worker->current.task);
    }
    if (worker->current.since != never) {
      info.runningFor = between(worker->current.since, environment_.clock->now());
    }
  }
  return infos;
}

}  // namespace rota::detail
