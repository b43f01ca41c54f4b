#pragma once

// How a node is handed to an executor.

#include <rota/future/detail/node.hpp>

namespace rota::detail {

/// Offers a node's `ticket` to an executor, and returns false, leaving the ticket, if that does. An
/// exception fails the node; only `boost::thread_interrupted` is also thrown on.
bool dispatch(Node& node, ExecutorCore& executor, Task& ticket, Admission how,
              Agenda* agenda = nullptr);

/// The same, to its own executor and by that one's policy.
void launch(Node& node, Agenda* agenda = nullptr);

/// The node that this thread is dispatching.
///
/// The executor may run or drop it before it returns. What follows from that must join the agenda
/// of the caller, or a chain would recurse; and a drop must wait, as it may be part of an exception
/// that should fail the node instead.
class Handover {
 public:
  Handover(const Node& node, Agenda& agenda) noexcept;
  Handover(const Handover&) = delete;
  Handover& operator=(const Handover&) = delete;
  ~Handover();

  static Agenda& agendaFor(const Node& node, Agenda& otherwise) noexcept;
  /// Returns false unless the node is being dispatched.
  [[nodiscard]] static bool noteDropped(const Node& node) noexcept;
  [[nodiscard]] bool wasDropped() const noexcept { return dropped_; }

 private:
  static constinit thread_local Handover* innermost;

  const Node& node_;
  Agenda& agenda_;
  Handover* const outer_;
  bool dropped_ = false;
};

}  // namespace rota::detail
