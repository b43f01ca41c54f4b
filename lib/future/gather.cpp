#include <rota/future/detail/gather.hpp>

#include <rota/core/errors.hpp>

#include "core/chaos.hpp"
#include "future/agenda.hpp"
#include "future/failure.hpp"
#include "future/timeout.hpp"

namespace rota::detail {

void Gather::setTimeout(Duration timeout) {
  timeout_ = boost::make_shared<Timeout>(node(), timeout);
  timed_ = true;
}

void Gather::start() noexcept {
  const boost::shared_ptr<Timeout> timeout = timeout_;
  const boost::shared_ptr<Listener> listener(node().self(), this);
  const std::span<Link> known = sources().first(added_);
  node().expectSources(known.size());
  Agenda agenda;
  for (Link& link : known) {
    link.source->listen(link, listener, agenda);
  }
  if (links_.empty()) {
    decide(nullptr, nullptr, agenda);
  }
  // Last, so that a result which is there already beats even a timeout of zero.
  try {
    if (timeout) {
      timeout->arm();
    }
  } catch (...) {
    decide(nullptr, Failure::of(std::current_exception(), &node()), agenda);
  }
}

void Gather::addLate(const NodePtr& source) noexcept {
  if (added_ == links_.size()) {
    source->cancel(true);  // A decorator has called the first source's step a second time.
    return;
  }
  node().addSource(links_[added_++], source, *this);
}

void Gather::sourceDone(Link& link, Agenda& agenda) noexcept {
  Node& source = *link.source;
  const Outcome outcome = source.outcome();
  if (outcome == Outcome::value) {
    if (goal_ == Goal::firstValue && (filter_ == nullptr || filter_(source))) {
      decide(&source, nullptr, agenda);
      return;
    }
  } else if (goal_ == Goal::allValues) {
    decide(nullptr, source.failure(), agenda);
    return;
  } else if (goal_ == Goal::firstValue && outcome == Outcome::failure) {
    lastUnhappy_.store(&source);
  } else if (Node* none = nullptr; goal_ == Goal::firstValue) {
    lastUnhappy_.compare_exchange_strong(none, &source);  // A cancellation hides no real failure.
  }
  chaos();
  if (remaining_.fetch_sub(1) == 1) {
    const Node* unhappy = lastUnhappy_.load();
    decide(nullptr, unhappy != nullptr ? unhappy->failure() : nullptr, agenda);
  }
}

void Gather::timeOut() noexcept {
  Agenda agenda;
  decide(
      nullptr,
      goal_ == Goal::allDone ? nullptr : Failure::of(std::make_exception_ptr(TimedOut()), &node()),
      agenda);
}

void Gather::decide(Node* winner, const FailurePtr& failure, Agenda& agenda) noexcept {
  if (!node().claim()) {
    if (failure) {
      failure->dismiss();
    }
    return;
  }
  winner_ = winner;
  {
    // An agenda of its own, so that whoever sees the result finds the losers cancelled all the way.
    Agenda losers;
    node().cancelSources(true, losers, goal_ == Goal::allDone, failure.get());
  }
  if (failure) {
    node().finish(failure, agenda);
  } else {
    node().runInline(agenda);
  }
}

void Gather::disarm() noexcept {
  if (const boost::shared_ptr<Timeout> timeout = std::move(timeout_)) {
    timeout->disarm();
  }
}

}  // namespace rota::detail
