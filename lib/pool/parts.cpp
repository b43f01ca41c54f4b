#include "pool/parts.hpp"

#include <algorithm>
#include <atomic>
#include <string>

#include "core/chaos.hpp"
#include "platform/thread_traits.hpp"

namespace rota::detail {
namespace {

std::string nameOrDefault(std::string name) {
  static std::atomic<unsigned> unnamed{0};  // Deals out numbers; orders nothing.
  return name.empty() ? "pool-" + std::to_string(++unnamed) : std::move(name);
}

unsigned halfTheProcessors() noexcept {
  return std::max(1U, static_cast<unsigned>(ThreadTraits::ofThisThread().processors() / 2));
}

}  // namespace

PoolParts::PoolParts(ExecutorCore& executor, ThreadPoolOptions& options, PoolRole poolRole)
    : growsFirst(options.growth == Growth::beforeQueueing || options.queue.capacity() == 0),
      role(poolRole),
      environment{.name = nameOrDefault(std::move(options.name)),
                  .clock = options.clock ? options.clock : Clock::real(),
                  .decorate = std::move(options.decorate),
                  .onError = std::move(options.onError),
                  .interruptThreads = options.interruptThreads,
                  .owner = &executor,
                  .probe = &probe},
      idle(halfTheProcessors()),
      work(*this, executor, options.queue),
      crew_(Limits::from(options), growsFirst) {
  Decision(*this).publish();
}

bool PoolParts::isFinished(const Decision& locked) const noexcept {
  if (run.phase() >= Phase::stop) {
    return residents.size() == 0;
  }
  // Holds first: one is released only after its task is in the queue.
  return run.isSealed(locked) && !run.isHeld() && work.isDrained();
}

bool PoolParts::isIdle(const Decision& locked) const noexcept {
  // A drained queue may still count a task whose canceller is on its way to say so.
  return idle.sleeping(locked) == locked.crew().size() && !locked.crew().anyExiting() &&
         (work.isDrained() || work.backlog().size() == 0) && residents.size() == 0;
}

[[gnu::noinline]] Decision::~Decision() {
  pool_.mutex_.unlock();
  for (Signal* signal : toNotify_) {
    signal->notifyAll();
  }
  while (const std::shared_ptr<Worker> worker = std::move(toWake_)) {
    toWake_ = std::move(worker->nextToWake);
    chaos();
    worker->signal();
  }
}

void Decision::publish(std::size_t leaving) noexcept {
  const std::size_t workers = crew().onDuty() - leaving;
  pool_.run.setFlags(*this, workers >= std::max<std::size_t>(crew().threadsBeforeQueueing(), 1),
                     workers > crew().limits().maximum);
  pool_.run.setThreadsForForks(*this, workers, crew().threadsForForks());
}

bool Decision::wakeThief() noexcept {
  return pool_.idle.count().anySearching() || wakeNewest();
}

void Decision::wakeOne() noexcept {
  if (!pool_.run.isPaused(*this)) {
    wakeThief();
  }
}

void Decision::wakeAll() noexcept {
  while (wakeNewest()) {
  }
}

bool Decision::wakeNewest() noexcept {
  std::shared_ptr<Worker> worker = pool_.idle.pop(*this);
  if (!worker) {
    return false;
  }
  worker->nextToWake = std::move(toWake_);
  toWake_ = std::move(worker);
  return true;
}

void Decision::notify(Signal& signal) noexcept {
  if (std::ranges::find(toNotify_, &signal) == toNotify_.end()) {
    toNotify_.push_back(&signal);
  }
}

}  // namespace rota::detail
