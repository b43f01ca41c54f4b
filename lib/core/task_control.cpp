#include <rota/core/detail/task_control.hpp>

#include <rota/core/detail/executor_core.hpp>

#include "core/chaos.hpp"
#include "core/task_access.hpp"

namespace rota::detail {

TaskControl::~TaskControl() {
  delete extrasIfAny();
}

bool TaskControl::enterQueue(ExecutorCore& executor) {
  if (!owns(executor)) {
    extras().host = executor.shared_from_this();
  }
  void* loose = nullptr;
  return place_.compare_exchange_strong(loose, &executor);
}

bool TaskControl::leaveQueue() noexcept {
  void* place = place_.load(std::memory_order_relaxed);
  return place != this && place_.compare_exchange_strong(place, nullptr);
}

bool TaskControl::claim() noexcept {
  void* place = place_.exchange(this);
  if (place != nullptr && place != this) {
    chaos();
    static_cast<ExecutorCore*>(place)->taskWithdrawn();
  }
  return place != this;
}

bool TaskControl::claimFrom(ExecutorCore& executor) noexcept {
  void* place = &executor;
  if (!place_.compare_exchange_strong(place, this)) {
    return false;
  }
  chaos();
  executor.taskWithdrawn();
  return true;
}

void TaskControl::setOptions(TaskOptions options) {
  if (!options.name.empty()) {
    extras().name = std::move(options.name);
  }
  priority_ = options.priority;
}

std::string_view TaskControl::name() const noexcept {
  const TaskExtras* found = extrasIfAny();
  return found == nullptr ? std::string_view() : found->name;
}

TaskExtras& TaskControl::extras() {
  if (extrasIfAny() == nullptr) {
    extras_.store(new TaskExtras, std::memory_order_release);
  }
  return *extrasIfAny();
}

}  // namespace rota::detail
