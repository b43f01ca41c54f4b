#include <rota/core/task.hpp>

#include <boost/smart_ptr/make_shared_object.hpp>

#include <stdexcept>
#include <string>

#include "core/task_access.hpp"

namespace rota::detail {
namespace {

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
    auto control = boost::make_shared<BareTask>();
    control->callable = std::move(task);
    task = makeTicket(std::move(control));
  }
  return *controlOf(task);
}

Task* callableOf(Task& task) noexcept {
  if (controlOf(task) == nullptr) {
    return &task;
  }
  BareTask* const bare = bareTaskOf(task);
  return bare != nullptr ? &bare->callable : nullptr;
}

void throwEmptyCallable(const char* name) {
  throw std::invalid_argument(std::string(name) + " (empty) must hold something to call");
}

}  // namespace rota::detail
