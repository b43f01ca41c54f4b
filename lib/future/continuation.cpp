#include <rota/future/detail/continuation.hpp>

#include "core/task_access.hpp"
#include "future/agenda.hpp"
#include "future/failure.hpp"

namespace rota::detail {

void Continuation::follow(NodePtr source) noexcept {
  link_.source = std::move(source);
  node().expectSources(1);
  Agenda agenda;
  link_.source->listen(link_, {node().self(), this}, agenda);
}

void Continuation::sourceDone(Link& link, Agenda& agenda) noexcept {
  const Outcome outcome = link.source->outcome();
  const bool runs = when_ == When::always ||
                    outcome == (when_ == When::onValue ? Outcome::value : Outcome::failure);
  if (runs && onExecutor_) {
    node().launch(&agenda);
    return;
  }
  if (!node().claim()) {
    return;
  }
  if (!runs && outcome != Outcome::value) {
    node().finish(link.source->failure(), agenda);
    return;
  }
  if (TaskExtras* notes = node().extrasIfAny(); !runs && notes != nullptr) {
    notes->decorated =
        nullptr;  // The step only hands the value on, and none of the user's code runs.
  }
  node().runInline(agenda);
}

std::exception_ptr readError(Node& node) noexcept {
  const FailurePtr failure = node.failure();
  failure->dismiss();
  return failure->error();
}

}  // namespace rota::detail
