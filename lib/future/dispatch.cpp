#include "future/dispatch.hpp"

#include <utility>

#include "core/assert.hpp"
#include "future/agenda.hpp"
#include "future/failure.hpp"

namespace rota::detail {

constinit thread_local Handover* Handover::innermost = nullptr;

Handover::Handover(const Node& node, Agenda& agenda) noexcept
    : node_(node), agenda_(agenda), outer_(std::exchange(innermost, this)) {}

Handover::~Handover() {
  innermost = outer_;
}

Agenda& Handover::agendaFor(const Node& node, Agenda& otherwise) noexcept {
  return innermost != nullptr && &innermost->node_ == &node ? innermost->agenda_ : otherwise;
}

bool Handover::noteDropped(const Node& node) noexcept {
  if (innermost == nullptr || &innermost->node_ != &node) {
    return false;
  }
  innermost->dropped_ = true;
  return true;
}

bool dispatch(Node& node, ExecutorCore& executor, Task& ticket, Admission how, Agenda* agenda) {
  Agenda own;
  Agenda& followUps = agenda != nullptr ? *agenda : Handover::agendaFor(node, own);
  node.markLaunched();
  bool interrupted = false;
  FailurePtr failure;
  try {
    const Handover handover(node, followUps);
    if (!executor.admit(ticket, how)) {
      if (handover.wasDropped()) {
        ticket = makeTicket(node.self());  // A user's executor took it, and then threw.
      }
      return false;
    }
    failure = handover.wasDropped() ? Failure::cancellation() : nullptr;
  } catch (const boost::thread_interrupted&) {
    interrupted = boost::this_thread::interruption_enabled();
    failure = Failure::cancellation();
  } catch (...) {
    failure = Failure::of(caught(), &node);
  }
  if (failure && node.claim()) {
    node.finish(failure, followUps);
  } else if (failure) {
    failure->dismiss();
  }
  if (interrupted) {
    throw boost::thread_interrupted();
  }
  return true;
}

void launch(Node& node, Agenda* agenda) {
  if (!node.isClaimed()) {
    Task ticket = makeTicket(node.self());
    dispatch(node, *node.origin(), ticket, Admission::byPolicy, agenda);
  }
}

}  // namespace rota::detail
