#include <rota/core/task.hpp>

#include <boost/smart_ptr/make_shared_object.hpp>

#include <stdexcept>
#include <string>

#include "core/task_access.hpp"

namespace rota::detail {
namespace {

/// The control of a task that has no future.
class Labelled final : public TaskControl {
 public:
  std::exception_ptr run() override {
    callable();
    return nullptr;
  }
  void drop() noexcept override {}
  [[nodiscard]] bool hasFuture() const noexcept override { return false; }
  // Nobody can claim it out of a queue, so the executor need not be kept for that.
  [[nodiscard]] bool owns(const ExecutorCore& /*executor*/) const noexcept override { return true; }

  Task callable;
};

void runTicket(void* storage) {
  TaskControl& control = *TaskAccess::ticket(storage);
  if (control.claim()) {
    control.run();
  }
}

void destroyTicket(void* storage) noexcept {
  TaskAccess::Ticket& control = TaskAccess::ticket(storage);
  if (!control->isClaimed()) {
    control->drop();
  }
  std::destroy_at(&control);
}

}  // namespace

// A shared_ptr holds no pointer to itself, so its bytes can move.
const TaskOps TaskAccess::ticketOps{&runTicket, nullptr, &destroyTicket};

Task makeTicket(boost::shared_ptr<TaskControl> control) noexcept {
  return TaskAccess::make(std::move(control));
}

TaskControl& ensureControl(Task& task) {
  if (controlOf(task) == nullptr) {
    auto control = boost::make_shared<Labelled>();
    control->callable = std::move(task);
    task = makeTicket(std::move(control));
  }
  return *controlOf(task);
}

Task* callableOf(Task& task) noexcept {
  TaskControl* control = controlOf(task);
  if (control == nullptr) {
    return &task;
  }
  return control->hasFuture() ? nullptr : &static_cast<Labelled*>(control)->callable;
}

void throwEmptyCallable(const char* name) {
  throw std::invalid_argument(std::string(name) + " (empty) must hold something to call");
}

}  // namespace rota::detail
