#pragma once

#include <rota/future/detail/node.hpp>

#include <boost/container/small_vector.hpp>

#include "core/thread_context.hpp"

namespace rota::detail {

/// Nodes that are done and have yet to tell anyone. It works through them as it goes out of scope,
/// and so turns what would be recursion along a chain of any length into a loop.
class Agenda {
 public:
  Agenda() noexcept = default;
  Agenda(const Agenda&) = delete;
  Agenda& operator=(const Agenda&) = delete;

  ~Agenda() {
    if (nodes_.empty()) {
      return;
    }
    const NoInterruption quiet;
    while (!nodes_.empty()) {
      const NodePtr node = std::move(nodes_.back());
      nodes_.pop_back();
      node->followUp(*this);
    }
  }

  void add(Node& node) noexcept {
    try {
      nodes_.push_back(node.self());
    } catch (const std::bad_alloc&) {
      node.self()->followUp(*this);  // Stack is all that is left.
    }
  }

 private:
  boost::container::small_vector<NodePtr, 4> nodes_;
};

}  // namespace rota::detail
