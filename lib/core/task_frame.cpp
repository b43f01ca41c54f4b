#include "core/task_frame.hpp"

#include <utility>

#include "core/assert.hpp"
#include "core/chaos.hpp"

namespace rota::detail {

constinit thread_local TaskFrame* TaskFrame::innermost = nullptr;

TaskFrame::TaskFrame(StopState& stop, const Environment& environment, bool interruptible) noexcept
    : stop_(stop), environment_(environment), outer_(std::exchange(innermost, this)) {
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
}

void TaskFrame::takeOverFlag() noexcept {
  outerTarget_ = thread_->target_;
  if (outerTarget_ == nullptr) {
    thread_->target_ = this;
    return;
  }
  const Lock lock(thread_->mutex_);
  thread_->target_ = this;
  if (thread_->takeInterrupt()) {
    outerTarget_->interruptHeld_ = true;
    thread_->interruptIfStopping();
  }
}

void TaskFrame::handBackFlag() noexcept {
  std::optional<Lock<Mutex>> lock;
  if (outerTarget_ != nullptr) {
    lock.emplace(thread_->mutex_);
  }
  ROTA_ASSERT(thread_->target_ == this);
  thread_->target_ = outerTarget_;
  if (interruptSent_) {
    thread_->takeInterrupt();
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
  if (thread_ == nullptr) {
    return;
  }
  chaos();
  const Lock lock(thread_->mutex_);
  if (thread_->target_ == this) {
    interruptSent_ = true;
    thread_->interrupt();
  } else {
    interruptHeld_ = true;
  }
}

}  // namespace rota::detail
