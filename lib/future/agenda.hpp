#pragma once

#include <rota/future/detail/node.hpp>

#include <boost/container/small_vector.hpp>

#include <utility>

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
      const auto [node, todo] = std::move(nodes_.back());
      nodes_.pop_back();
      node->followUp(todo, *this);
    }
  }

  void add(Node& node, const Node::FollowUp& todo) noexcept {
    try {
      nodes_.emplace_back(node.self(), todo);
    } catch (const std::bad_alloc&) {
      node.self()->followUp(todo, *this);  // Stack is all that is left.
    }
  }

 private:
  boost::container::small_vector<std::pair<NodePtr, Node::FollowUp>, 4> nodes_;
};

}  // namespace rota::detail
