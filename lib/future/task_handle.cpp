#include <rota/future/task_handle.hpp>

#include <rota/future/detail/composition.hpp>
#include <rota/future/detail/future_access.hpp>

namespace rota {

TaskHandle detail::FutureAccess::handleOf(NodePtr node) noexcept {
  if (Composition* composition = node ? node->composition() : nullptr) {
    composition->expose();
  }
  return TaskHandle(std::move(node));
}

bool TaskHandle::cancel(bool mayInterrupt) const noexcept {
  // A copy, since what the cancellation destroys may own this handle.
  const detail::NodePtr node = node_;
  return node && node->cancel(mayInterrupt);
}

bool TaskHandle::isCancelled() const noexcept {
  return node_ && node_->outcome() == detail::Outcome::cancelled;
}

bool TaskHandle::isDone() const noexcept {
  return node_ && node_->isDone();
}

void TaskHandle::awaitStopped() const {
  if (node_) {
    detail::awaitStopped(*node_);
  }
}

}  // namespace rota
