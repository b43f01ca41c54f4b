#include "coroutine/resumption.hpp"

#include <rota/core/errors.hpp>

#include <string>
#include <utility>

#include "coroutine/family.hpp"
#include "future/agenda.hpp"
#include "platform/stack.hpp"

namespace rota::detail {

constinit thread_local Resumption::Offer* Resumption::Offer::innermost = nullptr;

Resumption::Offer::Offer(const Family& family, Agenda& agenda, bool takesItBack) noexcept
    : family_(family),
      agenda_(agenda),
      takesItBack_(takesItBack),
      outer_(std::exchange(innermost, this)) {}

Resumption::Offer::~Offer() {
  innermost = outer_;
}

Resumption::Offer* Resumption::Offer::of(const Family& family) noexcept {
  const bool isOpen =
      innermost != nullptr && &innermost->family_ == &family && innermost->fate_ == Fate::open;
  return isOpen ? innermost : nullptr;
}

boost::shared_ptr<Resumption> Resumption::make(Family& family, Node& head) {
  auto* const born = new (Gap::wide) Resumption(family, head);
  boost::shared_ptr<Resumption> made = born->adopt(*born);
  made->markResumption();
  if (!head.name().empty() || head.priority() != 0) {
    made->setOptions({.name = std::string(head.name()), .priority = head.priority()});
  }
  return made;
}

void Resumption::offerTo(ExecutorCore& executor, boost::shared_ptr<Resumption> resumption) {
  Task ticket = makeTicket(std::move(resumption));
  if (executor.ownPool() == nullptr) {
    // A user's executor may pass it to a scope, which takes any ticket for a node's.
    ticket = [inner = std::move(ticket)] { inner(); };
  }
  try {
    executor.admit(ticket, Admission::resumption);
  } catch (const RejectedExecution& refusal) {
    if (refusal.reason() != RejectedExecution::Reason::shutDown) {
      throw;  // A user's executor that is gone only cancels it.
    }
  }
}

TaskControl::Ran Resumption::run() noexcept {
  Offer* const offer = Offer::of(family_);
  if (offer == nullptr) [[likely]] {
    Agenda agenda;
    return family_.run(true, agenda).toRan();
  }
  offer->fate_ = offer->takesItBack_ ? Offer::Fate::cameBack : Offer::Fate::ran;
  if (offer->takesItBack_) {
    family_.forgetResumption();
  } else {
    withEnoughStack([&] { family_.run(true, offer->agenda_); });
  }
  return {};
}

/// `shutdownNow` has taken it out of the queue, where the coroutine must now unwind.
void Resumption::handedBack() noexcept {
  if (Agenda agenda; claim()) {
    family_.findRunner(agenda);
  }
}

void Resumption::drop() noexcept {
  if (!claim()) {
    return;
  }
  family_.forgetResumption();
  if (Offer* const offer = Offer::of(family_)) {
    offer->fate_ = Offer::Fate::dropped;
    return;
  }
  Agenda agenda;
  family_.orphan(nullptr);
  family_.run(false, agenda);
}

}  // namespace rota::detail
