#include <rota/service/pool_controls.hpp>

#include <rota/future/detail/future_access.hpp>

#include "pool/pool.hpp"
#include "service/scheduler.hpp"

namespace rota {

using detail::Limits;

PoolStats PoolMonitor::stats() const {
  return pool().stats();
}

std::vector<WorkerInfo> PoolMonitor::workers() const {
  return pool().workers();
}

QueueView PoolMonitor::getQueue() const {
  return QueueView(std::static_pointer_cast<detail::Pool>(pool().shared_from_this()));
}

std::uint64_t PoolMonitor::getTaskCount() const {
  const PoolStats now = stats();
  return now.completed + now.active + now.queued + now.delayed;
}

std::size_t PoolControls::getCorePoolSize() const {
  return pool().limits().core;
}

void PoolControls::setCorePoolSize(Size size) {
  const bool isScheduler = dynamic_cast<detail::Scheduler*>(&pool()) != nullptr;
  pool().changeLimits([&](Limits& limits) {
    limits.setCore(size);
    if (isScheduler) {
      limits.maximum = std::max<std::size_t>(limits.core, 1);
    }
  });
}

std::size_t PoolControls::getMaximumPoolSize() const {
  return pool().limits().maximum;
}

void PoolControls::setMaximumPoolSize(Size size) {
  pool().changeLimits([&](Limits& limits) { limits.setMaximum(size); });
}

void PoolControls::resize(Size core, Size maximum) {
  pool().changeLimits([&](Limits& limits) {
    limits.setCore(core);
    limits.setMaximum(maximum);
  });
}

std::chrono::nanoseconds PoolControls::getKeepAliveTime() const {
  return pool().limits().keepAlive;
}

void PoolControls::setKeepAliveTime(Duration keepAlive) {
  pool().changeLimits([&](Limits& limits) { limits.setKeepAlive(keepAlive); });
}

bool PoolControls::allowsCoreThreadTimeOut() const {
  return pool().limits().coreTimesOut;
}

void PoolControls::allowCoreThreadTimeOut(bool allow) {
  pool().changeLimits([&](Limits& limits) { limits.coreTimesOut = allow; });
}

ThreadFactory PoolControls::getThreadFactory() const {
  return pool().threadFactory();
}

void PoolControls::setThreadFactory(ThreadFactory factory) {
  pool().setThreadFactory(std::move(factory));
}

RejectionPolicy PoolControls::getRejectedExecutionHandler() const {
  return pool().rejectionPolicy();
}

void PoolControls::setRejectedExecutionHandler(RejectionPolicy policy) {
  pool().setRejectionPolicy(std::move(policy));
}

bool PoolControls::prestartCoreThread() {
  return pool().prestartCoreThread();
}

std::size_t PoolControls::prestartAllCoreThreads() {
  std::size_t started = 0;
  for (const std::size_t core = getCorePoolSize(); started < core && prestartCoreThread();) {
    ++started;
  }
  return started;
}

void PoolControls::pause() {
  pool().pause();
}

void PoolControls::resume() {
  pool().resume();
}

bool PoolControls::isPaused() const {
  return pool().isPaused();
}

bool PoolControls::remove(const TaskHandle& task) {
  const detail::NodePtr node = detail::FutureAccess::nodeOf(task);
  if (!node) {
    return false;
  }
  const bool scheduledHere = node->owns(pool()) && detail::deadlineOf(*node);
  return node->cancelUnstarted(scheduledHere ? nullptr : &pool());
}

void PoolControls::purge() {
  pool().backlog().purge();
}

}  // namespace rota
