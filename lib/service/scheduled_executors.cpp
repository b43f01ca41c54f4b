#include <rota/service/scheduled_thread_pool_executor.hpp>

#include <algorithm>

#include "service/in_order.hpp"
#include "service/job.hpp"
#include "service/repeated_body.hpp"
#include "service/scheduler.hpp"

namespace rota {
namespace {

using detail::Cadence;

ThreadPoolOptions forPool(ScheduledOptions options) {
  return {.name = std::move(options.name),
          .corePoolSize = options.corePoolSize,
          .keepAlive = options.keepAlive,
          .allowCoreThreadTimeOut = options.allowCoreThreadTimeOut,
          .queue = options.queue,
          .rejection = std::move(options.rejection),
          .threadFactory = std::move(options.threadFactory),
          .interruptThreads = options.interruptThreads,
          .timeTasks = options.timeTasks,
          .clock = std::move(options.clock),
          .decorate = std::move(options.decorate),
          .onThreadStart = std::move(options.onThreadStart),
          .onThreadExit = std::move(options.onThreadExit),
          .beforeExecute = std::move(options.beforeExecute),
          .afterExecute = std::move(options.afterExecute),
          .terminated = std::move(options.terminated),
          .onError = std::move(options.onError)};
}

ScheduledFuture<void> repeat(detail::Scheduler& scheduler, detail::JobBody body, Cadence cadence,
                             const JobOptions& options) {
  auto job =
      detail::makeState<detail::Job>(scheduler, std::move(body), std::move(cadence), options);
  job->start();
  return detail::FutureAccess::futureOf<ScheduledFuture<void>>(std::move(job));
}

/// A timer whose callable is decorated, or starts a coroutine.
class ElaborateTimer final : public detail::TimerCore {
 public:
  ElaborateTimer(detail::JobBody body, const detail::Environment& environment)
      : body_(std::move(body), environment) {}

 private:
  void callIn(detail::Node& run) override { body_.callIn(&run); }
  [[nodiscard]] bool isCoroutine() const noexcept override { return body_.isCoroutine(); }

  detail::RepeatedBody body_;
};

}  // namespace

ScheduledExecutorService::ScheduledExecutorService(
    std::shared_ptr<detail::Scheduler> scheduler) noexcept
    : ExecutorService(std::move(scheduler)) {}

detail::Scheduler& ScheduledExecutorService::scheduler() const {
  return static_cast<detail::Scheduler&>(core());
}

TimePoint ScheduledExecutorService::deadlineAfter(Duration delay) const {
  return detail::after(scheduler().environment().clock->now(), std::max(delay, Duration()));
}

/// Gain: without `holdIfOpen`, and with neither this nor `disarm` flattened, the timers row
/// costs 1.1 times as much.
[[gnu::flatten]] void ScheduledExecutorService::accept(boost::shared_ptr<detail::DelayedTask> task,
                                                       bool mayBeDue) {
  detail::Node& node = task->node();
  detail::Scheduler& scheduler = detail::Scheduler::of(node);
  detail::TimerPtr timer = std::move(task);
  if (!mayBeDue && scheduler.armBesideOthers(timer)) {
    return;
  }
  if (detail::Hold hold = scheduler.holdFor(node)) {
    scheduler.pool().probe().mark(&node, detail::Event::Kind::scheduled);
    scheduler.arm(std::move(timer), std::move(hold), mayBeDue);
  }
}

ScheduledFuture<void> ScheduledExecutorService::repeatAtRate(detail::JobBody body,
                                                             Duration initialDelay, Duration period,
                                                             const JobOptions& options) {
  return repeat(scheduler(), std::move(body), Cadence::fixedRate(initialDelay, period, options),
                options);
}

ScheduledFuture<void> ScheduledExecutorService::repeatWithDelay(detail::JobBody body,
                                                                Duration initialDelay,
                                                                Duration delay,
                                                                const JobOptions& options) {
  return repeat(scheduler(), std::move(body), Cadence::fixedDelay(initialDelay, delay, options),
                options);
}

ScheduledFuture<void> ScheduledExecutorService::repeatOnTrigger(
    detail::JobBody body, std::shared_ptr<const Trigger> trigger, const JobOptions& options) {
  return repeat(scheduler(), std::move(body), Cadence::triggered(std::move(trigger), options),
                options);
}

std::vector<JobInfo> ScheduledExecutorService::jobs() const {
  return *scheduler().jobs();
}

std::optional<JobHandle> ScheduledExecutorService::job(std::string_view name) const {
  scheduler().pool().requireSameProcess();
  detail::JobPtr found = scheduler().jobList().find(name);
  return found ? std::optional(JobHandle(std::move(found))) : std::nullopt;
}

bool ScheduledExecutorService::decorates() const {
  return static_cast<bool>(scheduler().environment().decorate);
}

Timer ScheduledExecutorService::enrol(std::unique_ptr<detail::TimerCore> core) {
  return Timer(scheduler().rack().enrol(std::move(core)));
}

Timer ScheduledExecutorService::enrol(detail::JobBody body) {
  return enrol(std::make_unique<ElaborateTimer>(std::move(body), scheduler().environment()));
}

ScheduledThreadPoolExecutor::ScheduledThreadPoolExecutor(ScheduledOptions options)
    : ScheduledExecutorService(
          std::make_shared<detail::Scheduler>(forPool(std::move(options)), false)) {
  pool().rejector().showHandlers(std::make_unique<ScheduledThreadPoolExecutor>(view()));
}

bool ScheduledThreadPoolExecutor::getExecuteExistingDelayedTasksAfterShutdownPolicy() const {
  return scheduler().keepsDelayed();
}

void ScheduledThreadPoolExecutor::setExecuteExistingDelayedTasksAfterShutdownPolicy(bool execute) {
  scheduler().keepDelayed(execute);
}

bool ScheduledThreadPoolExecutor::getContinueExistingPeriodicTasksAfterShutdownPolicy() const {
  return scheduler().keepsJobs();
}

void ScheduledThreadPoolExecutor::setContinueExistingPeriodicTasksAfterShutdownPolicy(bool goOn) {
  scheduler().keepJobs(goOn);
}

detail::Pool& ScheduledThreadPoolExecutor::pool() const {
  return scheduler().pool();
}

SingleThreadScheduledExecutor::SingleThreadScheduledExecutor(ScheduledOptions options)
    : ScheduledExecutorService(std::make_shared<detail::Scheduler>(
          detail::inOrder(forPool(std::move(options)), "SingleThreadScheduledExecutor"), true)) {
  pool().rejector().showHandlers(std::make_unique<SingleThreadScheduledExecutor>(view()));
}

detail::Pool& SingleThreadScheduledExecutor::pool() const {
  return scheduler().pool();
}

}  // namespace rota
