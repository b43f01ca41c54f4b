#include <rota/core/errors.hpp>

#include <utility>

#include "core/text.hpp"

namespace rota {
namespace {

const char* explain(RejectedExecution::Reason reason) {
  switch (reason) {
    case RejectedExecution::Reason::saturated:
      return "its workers are busy and its queue is full";
    case RejectedExecution::Reason::shutDown:
      return "it has been shut down";
    case RejectedExecution::Reason::noThread:
      return "it has no thread and could not start one";
    case RejectedExecution::Reason::forked:
      break;
  }
  return "its threads did not survive fork(); make a new executor in the child";
}

}  // namespace

RejectedExecution::RejectedExecution(std::string pool, Reason reason, const std::string& detail)
    : std::runtime_error("executor " + detail::quoted(pool) + " rejected a task: " +
                         explain(reason) + (detail.empty() ? "" : " (" + detail + ")")),
      pool_(std::make_shared<const std::string>(std::move(pool))),
      reason_(reason) {}

const char* Cancelled::what() const noexcept {
  return "the task was cancelled";
}

const char* TimedOut::what() const noexcept {
  return "the deadline passed before the result was ready";
}

}  // namespace rota
