// How a thread waits for the tasks of a scope or a serial executor.

#include <algorithm>

#include "core/checks.hpp"
#include "core/task_frame.hpp"
#include "core/waiter.hpp"
#include "pool/pool.hpp"
#include "service/task_group.hpp"

namespace rota::detail {
namespace {

bool isInside(const Member& member) noexcept {
  return TaskFrame::isInside(*member.source);
}

}  // namespace

class TaskGroup::Emptied final : public Awaited {
 public:
  Emptied(TaskGroup& group, bool untilShutDown) noexcept
      : group_(group), untilShutDown_(untilShutDown) {}

  bool isOver() override {
    const Lock lock(group_.mutex_);
    return (group_.shutDown_ || !untilShutDown_) && group_.inLine_.empty() &&
           std::ranges::all_of(group_.passed_, isInside);
  }

  NodePtr nextQueuedFor(Helper& helper) override {
    Lock lock(group_.mutex_);
    NodePtr next = firstQueuedIn(group_.passed_, helper.pool());
    const NodePtr last = group_.passed_.empty() ? nullptr : group_.passed_.back().source;
    lock.unlock();
    helper.awaits(last);
    return next;
  }

 private:
  TaskGroup& group_;
  const bool untilShutDown_;
};

std::shared_ptr<Line> TaskGroup::lastLine() noexcept {
  auto* const target = dynamic_cast<Line*>(target_.get());
  if (std::shared_ptr<Line> line = target != nullptr ? target->lastLine() : nullptr) {
    return line;
  }
  return kind_ == Kind::serial ? std::static_pointer_cast<TaskGroup>(shared_from_this()) : nullptr;
}

NodePtr TaskGroup::headQueuedIn(const ExecutorCore& pool) noexcept {
  const Lock lock(mutex_);
  return firstQueuedIn(passed_, &pool);
}

bool TaskGroup::thisThreadIsInside() const noexcept {
  if (TaskFrame::current() == nullptr) {
    return false;
  }
  const Lock lock(mutex_);
  return std::ranges::any_of(passed_, isInside) || std::ranges::any_of(inLine_, isInside);
}

bool TaskGroup::isHeldUpByThisThread() const noexcept {
  if (birth_.forked()) {
    return false;
  }
  if (kind_ == Kind::serial && TaskFrame::current() != nullptr) {
    const Lock lock(mutex_);
    if (!passed_.empty() && isInside(passed_.front())) {
      return true;
    }
  }
  return target_->isHeldUpByThisThread();
}

void TaskGroup::awaitOthers(bool untilShutDown) {
  Emptied emptied(*this, untilShutDown);
  if (emptied.isOver()) {
    return;
  }
  const bool inTask = Pool::ofThisWorker() != nullptr || TaskFrame::current() != nullptr;
  const Waiter waiter;
  const WaitList::Enlisted enlisted(inTask ? progressed_ : emptied_, mutex_, waiter.parker());
  awaitHelping(emptied, waiter.parker());
}

bool TaskGroup::awaitIdle(TimePoint deadline) {
  const auto idle = [this] {
    const Lock lock = locked();
    return passed_.empty() && inLine_.empty();
  };
  if (deadline != never || idle()) {
    return waitUntil(emptied_, mutex_, deadline, idle);
  }
  if (thisThreadIsInside() || isHeldUpByThisThread()) {
    throwDeadlock("a task cannot wait for an executor that is waiting for it");
  }
  awaitOthers(false);
  return true;
}

bool TaskGroup::awaitTermination(TimePoint deadline) {
  if (deadline != never) {
    return waitUntil(emptied_, mutex_, deadline, [this] { return isTerminated(); });
  }
  awaitIdle(never);
  awaitOthers(true);
  return true;
}

}  // namespace rota::detail
