#pragma once

#include <rota/future/detail/node.hpp>

#include "service/roster.hpp"

namespace rota::detail {

/// A task on its way into a scope or a serial executor, as a node that `member` listens to. One
/// that came with no future is given one, so that it can be tracked and cancelled.
///
/// If the ticket is still here at the end, the task is cancelled.
class Enrolment {
 public:
  /// Takes `task`, unless it throws.
  Enrolment(Task& task, const boost::shared_ptr<Member>& member,
            std::shared_ptr<ExecutorCore> group);

  [[nodiscard]] Task& ticket() noexcept { return ticket_; }

  /// Returns false if the target does.
  [[nodiscard]] bool passTo(ExecutorCore& target, Admission how);
  /// Answers for a target that is shut down: fails the future, or gives the task back.
  [[nodiscard]] bool refuseFor(const ExecutorCore& target, Admission how);
  /// Puts the task where it came from. Returns false, for `admit` to return.
  bool giveBack() noexcept;

 private:
  class Wrapped;

  Task& given_;
  boost::shared_ptr<Wrapped> wrapped_;
  NodePtr node_;
  Task ticket_;
};

/// Fails a node as `target` would if it were shut down and its policy were `abort`.
void failAsRejected(Node& node, const ExecutorCore& target) noexcept;

}  // namespace rota::detail
