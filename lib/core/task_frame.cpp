#include "core/task_frame.hpp"

#include <utility>

#include "core/chaos.hpp"

namespace rota::detail {

TaskFrame::TaskFrame(const TaskControl* task, const Environment& environment,
                     bool interruptible) noexcept
    : task_(task), environment_(environment), outer_(std::exchange(innermost, this)) {
  ThreadContext* thread = ThreadContext::current();
  if (interruptible && environment.interruptThreads && thread != nullptr &&
      thread->thread_ != nullptr) {
    thread_ = thread;
    takeOverFlag();
  }
}

TaskFrame::~TaskFrame() {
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
  const std::lock_guard lock(thread_->mutex_);
  thread_->target_ = this;
  if (thread_->takeInterrupt()) {
    outerTarget_->interruptHeld_ = true;
    thread_->interruptIfStopping();
  }
}

void TaskFrame::handBackFlag() noexcept {
  std::unique_lock lock(thread_->mutex_, std::defer_lock);
  if (outerTarget_ != nullptr) {
    lock.lock();
  }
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

bool TaskFrame::isInside(const TaskControl& task) noexcept {
  const TaskFrame* frame = innermost;
  while (frame != nullptr && frame->task_ != &task) {
    frame = frame->outer_;
  }
  return frame != nullptr;
}

std::stop_token TaskFrame::stopToken() {
  if (!source_.stop_possible()) {
    std::stop_source source;
    {
      const std::lock_guard lock(stopMutex_);
      source_ = source;
    }
    if (stopped_.load()) {
      source.request_stop();
    } else if (const ThreadContext* thread = ThreadContext::current()) {
      onShutdownNow_.emplace(thread->stopToken(), Forward{std::move(source)});
    }
  }
  return source_.get_token();
}

std::stop_source TaskFrame::requestStop() noexcept {
  const std::lock_guard lock(stopMutex_);
  stopped_.store(true);
  return source_;
}

void TaskFrame::interrupt() noexcept {
  if (thread_ == nullptr) {
    return;
  }
  chaos();
  const std::lock_guard lock(thread_->mutex_);
  if (thread_->target_ == this) {
    interruptSent_ = true;
    thread_->interrupt();
  } else {
    interruptHeld_ = true;
  }
}

}  // namespace rota::detail
