// How a node is handed to an executor, and what happens when that runs it or drops it.

#include <rota/future/detail/node.hpp>

#include <utility>

#include "future/agenda.hpp"
#include "future/failure.hpp"

namespace rota::detail {
namespace {

/// The node that this thread is handing to an executor.
///
/// The executor may run or drop it before it returns. What follows from that must join the agenda
/// of the caller, or a chain would recurse; and a drop must wait, as it may be part of an exception
/// that should fail the node instead.
struct Handover {
  const Node* node;
  Agenda* agenda;
  bool dropped = false;
};

constinit thread_local Handover* handover = nullptr;

Agenda& agendaFor(const Node& node, Agenda& otherwise) noexcept {
  return handover != nullptr && handover->node == &node ? *handover->agenda : otherwise;
}

}  // namespace

bool Node::dispatch(ExecutorCore& executor, Task& ticket, Admission how, Agenda* agenda) {
  Agenda own;
  Handover current{this, agenda != nullptr ? agenda : &agendaFor(*this, own)};
  Handover* const outer = std::exchange(handover, &current);
  markLaunched();
  bool taken = true;
  bool interrupted = false;
  FailurePtr failure;
  try {
    taken = executor.admit(ticket, how);
    failure = current.dropped ? Failure::cancellation() : nullptr;
  } catch (const boost::thread_interrupted&) {
    interrupted = boost::this_thread::interruption_enabled();
    failure = Failure::cancellation();
  } catch (...) {
    failure = Failure::of(std::current_exception(), this);
  }
  handover = outer;
  if (!failure) {
    announceChange();
  } else if (claim()) {
    finish(failure, *current.agenda);
  } else {
    failure->dismiss();
  }
  if (interrupted) {
    throw boost::thread_interrupted();
  }
  return taken;
}

void Node::launch(Agenda* agenda) {
  if (!isClaimed()) {
    Task ticket = makeTicket(self());
    dispatch(*origin_, ticket, Admission::byPolicy, agenda);
  }
}

[[gnu::flatten]] std::exception_ptr Node::run() noexcept {
  Agenda own;
  const FailurePtr failure = runCallable(true, agendaFor(*this, own));
  return failure && !failure->isCancellation() ? failure->error() : nullptr;
}

void Node::drop() noexcept {
  if (handover != nullptr && handover->node == this) {
    handover->dropped = true;
  } else {
    cancelUnstarted();
  }
}

}  // namespace rota::detail
