#include "service/repeated_run.hpp"

#include <boost/smart_ptr/make_shared_object.hpp>

#include <string>
#include <utility>

#include "core/chaos.hpp"
#include "future/dispatch.hpp"
#include "future/timeout.hpp"
#include "service/enrolment.hpp"
#include "service/job.hpp"
#include "service/scheduler.hpp"

namespace rota::detail {

/// Its node, which is a coroutine's or a plain one.
template <class Base>
class RepeatedRun::Of final : public Base, public RepeatedRun {
 public:
  Of(Job& job, std::shared_ptr<RepeatedBody> body, Timing timing)
      : Base(job.executor()), RepeatedRun(job, std::move(body), timing) {}

  Node& node() noexcept override { return *this; }

 private:
  void invoke() override { call(); }
  void discardCallable() noexcept override { discard(); }
  [[nodiscard]] Sort sort() const noexcept override { return Sort::jobRun; }
  [[nodiscard]] std::optional<Deadline> dueAt() const noexcept override { return scheduledTime_; }

  NodePtr blockerAfter(Cursor& cursor) noexcept override {
    if (cursor == 0 && isRequested()) {
      cursor = 1;
      if (NodePtr ahead = job_->desk().aheadOf(*this)) {
        return ahead;
      }
    }
    return Node::blockerAfter(cursor);
  }
};

RepeatedRun::RepeatedRun(Job& job, std::shared_ptr<RepeatedBody> body, Timing timing) noexcept
    : ScheduledTimer(timing.due), job_(job.shared()), timing_(timing), body_(std::move(body)) {}

RunPtr RepeatedRun::make(Job& job, std::shared_ptr<RepeatedBody> body, Timing timing) {
  const RunPtr run = body && body->isCoroutine()
                         ? RunPtr(makeState<Of<CoroutineState<void>>>(job, std::move(body), timing))
                         : RunPtr(makeState<Of<State<void>>>(job, std::move(body), timing));
  run->node().setOptions({.name = std::string(job.name()), .priority = job.priority()});
  return run;
}

void RepeatedRun::fire() noexcept {
  if (timing_.due.line == Deadline::Line::wall && !timing_.due.isDue(*job_->environment().clock)) {
    job_->desk().withdraw(*this).carryOut();  // The clock has been set back.
    return;
  }
  Task ticket = asTask();
  ExecutorCore& executor = *node().origin();
  if (job_->runsOnItsScheduler()) {
    // Refused only after shutdownNow, when dropping the ticket cancels the run.
    dispatch(node(), executor, ticket, Admission::alreadyAccepted);
  } else if (!dispatch(node(), executor, ticket, Admission::pastCapacity)) {
    failAsRejected(node(), executor);
  }
}

void RepeatedRun::call() {
  chaos();
  const std::optional<WallTime> scheduledTime = job_->desk().begin(*this);
  if (!scheduledTime) {
    node().disregard();
    node().cancel(false);
    return;
  }
  scheduledTime_ = *scheduledTime;
  if (const std::optional<Duration>& limit = job_->timeout()) {
    timeout_ = boost::make_shared<Timeout>(node(), *limit, job_->environment().clock);
    timeout_->arm();
  }
  body_->callIn(&node());
}

void RepeatedRun::discard() noexcept {
  job_->scheduler().disarm(*this);
  if (isRequested()) {
    job_->desk().forget(*this);
  }
  if (const boost::shared_ptr<Timeout> timeout = std::move(timeout_)) {
    timeout->disarm();
  }
  body_.reset();
}

}  // namespace rota::detail
