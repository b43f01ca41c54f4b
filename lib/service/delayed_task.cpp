#include <rota/service/detail/delayed_task.hpp>

#include "future/dispatch.hpp"
#include "service/scheduler.hpp"

namespace rota::detail {

[[gnu::noinline]] void DelayedTask::fire() noexcept {
  // Refused only after shutdownNow, when dropping the ticket cancels the task.
  Task ticket = asTask();
  dispatch(node(), *node().origin(), ticket, Admission::alreadyAccepted);
}

[[gnu::flatten]] NodePtr DelayedTask::disarm(Node& self) noexcept {
  TimerPtr taken = Scheduler::of(self).disarm(*this);
  return taken ? NodePtr(std::move(taken), &self) : nullptr;
}

std::chrono::nanoseconds delayOf(const Node* node) {
  const std::optional<Deadline> deadline = node != nullptr ? node->dueAt() : std::nullopt;
  if (!deadline) {
    throw boost::future_uninitialized();
  }
  return deadline->remaining(*node->environment().clock);
}

}  // namespace rota::detail
