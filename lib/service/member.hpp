#pragma once

#include <rota/future/detail/node.hpp>

#include <boost/intrusive/list.hpp>

namespace rota::detail {

/// A task on the list of a scope, a serial executor or a completion service.
/// Its own link keeps it alive until the task has stopped.
struct Member : Link, Listener, boost::intrusive::list_base_hook<> {};

using Members = boost::intrusive::list<Member>;

/// `Awaited::nextQueuedFor`, for tasks that were all offered to one executor in the order listed.
/// It stops at the first that is queued anywhere, so it passes over little but the running ones.
inline NodePtr firstQueuedIn(const Members& members, const ExecutorCore* pool) noexcept {
  for (const Member& member : members) {
    if (const void* queue = member.source->queuedIn(); pool == nullptr || queue != nullptr) {
      return pool != nullptr && queue == pool ? member.source : nullptr;
    }
  }
  return nullptr;
}

}  // namespace rota::detail
