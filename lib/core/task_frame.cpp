#include "core/task_frame.hpp"

#include <utility>

#include "core/assert.hpp"
#include "core/chaos.hpp"

namespace rota::detail {

constinit thread_local TaskFrame* TaskFrame::innermost = nullptr;
constinit thread_local TaskPart* TaskPart::innermost = nullptr;
constinit thread_local const Callers* Callers::adopted = nullptr;

TaskFrame::TaskFrame(StopState& stop, const Environment& environment, bool interruptible,
                     TaskPart* part) noexcept
    : stop_(stop),
      environment_(environment),
      outer_(std::exchange(innermost, this)),
      outerPart_(std::exchange(TaskPart::innermost, part)) {
  ThreadContext* thread = ThreadContext::current();
  if (interruptible && environment.interruptThreads && thread != nullptr &&
      thread->thread_ != nullptr) {
    thread_ = thread;
    takeOverFlag();
  }
}

TaskFrame::~TaskFrame() {
  ROTA_ASSERT(innermost == this);
  if (thread_ != nullptr) {
    handBackFlag();
  }
  innermost = outer_;
  TaskPart::innermost = outerPart_;
}

void TaskFrame::takeOverFlag() noexcept {
  outerTarget_ = thread_->target_;
  if (outerTarget_ == nullptr) {
    thread_->target_ = this;
    return;
  }
  const Lock lock(thread_->mutex_);
  thread_->target_ = this;
  // Any other interrupt is from shutdownNow, which means this frame too.
  if (outerTarget_->interruptSent_ && takeInterrupt()) {
    outerTarget_->interruptHeld_ = true;
    thread_->interruptIfStopping();
  }
}

void TaskFrame::handBackFlag() noexcept {
  std::optional<Lock<BriefMutex>> lock;
  if (outerTarget_ != nullptr) {
    lock.emplace(thread_->mutex_);
  }
  ROTA_ASSERT(thread_->target_ == this);
  thread_->target_ = outerTarget_;
  if (interruptSent_) {
    takeInterrupt();
  }
  if (outerTarget_ != nullptr && std::exchange(outerTarget_->interruptHeld_, false)) {
    outerTarget_->interruptSent_ = true;
    thread_->interrupt();
  }
  // shutdownNow means every task on the thread, and this one may have used up its interrupt.
  thread_->interruptIfStopping();
}

std::stop_token TaskFrame::stopToken() {
  const std::stop_source source = stop_.source();
  if (const ThreadContext* thread = ThreadContext::current();
      thread != nullptr && !onShutdownNow_) {
    onShutdownNow_.emplace(thread->stopToken(), Forward{source});
  }
  return source.get_token();
}

void TaskFrame::interrupt() noexcept {
  if (const Lock lock(followerMutex_); follower_ != nullptr) {
    follower_->taskStopped();
  }
  if (thread_ == nullptr) {
    return;
  }
  chaos();
  const Lock lock(thread_->mutex_);
  if (interruptForgone_) {
    return;
  }
  if (thread_->target_ == this) {
    interruptSent_ = true;
    thread_->interrupt();
  } else {
    interruptHeld_ = true;
  }
}

void TaskFrame::withdrawInterrupt() noexcept {
  if (thread_ == nullptr) {
    return;
  }
  const Lock lock(thread_->mutex_);
  ROTA_ASSERT(thread_->target_ == this && !interruptHeld_);
  if (std::exchange(interruptSent_, false)) {
    takeInterrupt();
    thread_->interruptIfStopping();
  }
}

void TaskFrame::forgoInterrupt() noexcept {
  if (thread_ != nullptr) {
    const Lock lock(thread_->mutex_);
    interruptForgone_ = true;
  }
  withdrawInterrupt();
}

void TaskFrame::setFollower(StopFollower* follower) noexcept {
  const Lock lock(followerMutex_);
  follower_ = follower;
}

const Callers* Callers::adopt(const Callers* callers) noexcept {
  return std::exchange(adopted, callers);
}

bool Callers::include(const StopState* task) const noexcept {
  for (const Callers* each = this; each != nullptr; each = each->outer_) {
    for (const TaskFrame* frame = each->innermost_; frame != nullptr; frame = frame->outer_) {
      if (&frame->stop_ == task) {
        return true;
      }
    }
  }
  return false;
}

const TaskControl* Callers::ownerOf(const StopState& stop) const noexcept {
  for (const Callers* each = this; each != nullptr; each = each->outer_) {
    for (const TaskFrame* frame = each->innermost_; frame != nullptr; frame = frame->outer_) {
      if (&frame->stop_ == &stop && frame->task_ != nullptr) {
        return frame->task_;
      }
    }
  }
  return nullptr;
}

}  // namespace rota::detail
