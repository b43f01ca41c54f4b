// How nodes are joined, how a cancellation travels back, and how word of a stop travels on.

#include <rota/future/detail/node.hpp>

#include <ranges>
#include <utility>

#include "core/chaos.hpp"
#include "future/agenda.hpp"
#include "future/failure.hpp"

namespace rota::detail {

void Node::listen(Link& link, boost::shared_ptr<Listener> listener, Agenda& agenda) noexcept {
  link.listener = std::move(listener);
  link.next = nullptr;
  chaos();
  BoostLock lock = locked();
  const bool late = isDone();
  const bool stopped = active_ == 0 && pins_ == 0;
  if (!stopped) {
    link.next = std::exchange(listeners_, &link);
  }
  if (!late) {
    return;
  }
  pins_ += stopped ? 0 : 1;
  lock.unlock();
  const NodePtr keepAlive = link.source;
  const NoInterruption quiet;
  link.listener->sourceDone(link, agenda);
  if (stopped) {
    tellStopped(&link);
  } else {
    unpin();
  }
}

void Node::addSource(Link& link, const NodePtr& source, Listener& listener) noexcept {
  NodePtr previous = source;
  BoostLock lock = locked();
  link.source.swap(previous);
  ++active_;
  const bool unwanted = shedding_;
  const bool interrupting = interrupting_;
  lock.unlock();
  if (unwanted && !source->cancel(interrupting) && source->failure_ != nullptr) {
    source->failure_->dismiss();
  }
  {
    Agenda agenda;
    source->listen(link, {self(), &listener}, agenda);
  }
  announceChange();
}

void Node::cancelSources(bool mayInterrupt, Agenda& agenda, bool keepFailures,
                         const Failure* kept) noexcept {
  // Newest first, or a worker freed from one would start the next.
  for (const Link& link : std::ranges::reverse_view(links())) {
    // Pairs with addSource(): either we see the new source, or it sees that we are shedding.
    BoostLock lock = locked();
    shedding_ = true;
    interrupting_ = mayInterrupt;
    const NodePtr source = link.borrowed ? nullptr : link.source;
    lock.unlock();
    if (!source ||
        (!source->isDone() && source->abort(Failure::cancellation(), mayInterrupt, agenda))) {
      continue;
    }
    if (!keepFailures && source->failure_ != nullptr && source->failure_ != kept) {
      source->failure_->dismiss();
    }
  }
}

NodePtr Node::sourceToHelp(std::size_t index) noexcept {
  const BoostLock lock = locked();
  return isDone() || !isTransparent() || index >= links().size() ? nullptr : links()[index].source;
}

void Node::announceChange() noexcept {
  BoostLock lock = locked();
  Link* const listeners = listeners_;
  if (listeners == nullptr) {
    return;
  }
  ++pins_;
  lock.unlock();
  for (Link* link = listeners; link != nullptr; link = link->next) {
    link->listener->sourceChanged(*link);
  }
  unpin();
}

void Node::unpin() noexcept {
  chaos();
  BoostLock lock = locked();
  --pins_;
  tellStopped(detachIfStopped(std::move(lock)));
}

Link* Node::countSourceStopped() noexcept {
  BoostLock lock = locked();
  if (--active_ == 0) {
    waiters_.notifyAll();
  }
  return detachIfStopped(std::move(lock));
}

/// If the node has just stopped, lets go of its sources and returns its listeners.
Link* Node::detachIfStopped(BoostLock lock) noexcept {
  if (active_ != 0 || pins_ != 0) {
    return nullptr;
  }
  Link* const listeners = std::exchange(listeners_, nullptr);
  lock.unlock();
  if (!links().empty()) {
    const NoInterruption quiet;
    for (Link& link : links()) {
      link.source.reset();
    }
  }
  return listeners;
}

void Node::tellStopped(Link* links) noexcept {
  if (links == nullptr) {
    return;
  }
  const NoInterruption quiet;
  while (links != nullptr) {
    Link& link = *std::exchange(links, links->next);
    const boost::shared_ptr<Listener> listener = std::move(link.listener);
    Node* const dependent = listener->sourceStopped(link);
    if (dependent == nullptr) {
      continue;
    }
    for (Link* more = dependent->countSourceStopped(); more != nullptr;) {
      Link& next = *std::exchange(more, more->next);
      next.next = std::exchange(links, &next);
    }
  }
}

}  // namespace rota::detail
