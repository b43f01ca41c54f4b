#pragma once

#include <rota/fork/detail/fork_chain.hpp>

#include <boost/intrusive/list_hook.hpp>

#include <atomic>
#include <exception>
#include <optional>
#include <stop_token>

#include "core/probe.hpp"
#include "core/task_frame.hpp"
#include "fork/fencing.hpp"
#include "fork/lineage.hpp"
#include "fork/tail.hpp"
#include "platform/processor.hpp"
#include "platform/stack.hpp"

namespace rota::detail {

class ForkTree;

/// One thread's share of a tree: its outermost call, or one stolen fork, with all that these fork
/// in turn. Lives on that thread's stack, which alone calls it unless a member says otherwise.
///
/// It has a frame of its own, so a stop can interrupt it and take that back without touching the
/// interrupts of the task beneath.
class Strand final : public ForkChain {
 public:
  /// What the tree keeps of it, under its lock. Thieves poll it, so it is apart from the top.
  struct alignas(cacheLine) Entry : boost::intrusive::list_base_hook<> {
    Entry(Strand& itsStrand, const Lineage* parent) noexcept
        : strand(itsStrand), lineage(parent), tail(itsStrand) {}

    Strand& strand;
    const Lineage lineage;
    Tail tail;
    Strand* nextToStop = nullptr;
  };

  /// `parent` is null for the root, and for a thief is that of the fork's owner.
  Strand(ForkTree& tree, const Lineage* parent) noexcept;
  ~Strand();

  /// Null outside a fork.
  [[nodiscard]] static Strand* current() noexcept {
    return static_cast<Strand*>(TaskPart::current());
  }

  [[nodiscard]] ForkTree& tree() const noexcept { return tree_; }
  /// The number of its thread. For any thread.
  [[nodiscard]] std::uint32_t thread() const noexcept { return thread_; }
  [[nodiscard]] Entry& entry() noexcept { return entry_; }

  /// Calls `body` with interruption on.
  template <class Body>
  void run(const Body& body) {
    frame_.call(body);
  }
  /// As `push`, for a fork that holds no work.
  void mark(Fork& start) noexcept { link(start); }

  [[nodiscard]] bool stopRequested() noexcept override;
  [[nodiscard]] std::stop_token stopToken() override;

  // By any thread, under the tree's lock.

  /// Its oldest open fork; null if it has none.
  [[nodiscard]] ForkState* steal() noexcept;
  /// It will call for help at each fork that the caller does not see now, until none is to be had.
  void askForNews() noexcept;
  void beginStop() noexcept { stopping_.store(true, std::memory_order_relaxed); }
  void interrupt() noexcept { frame_.interrupt(); }

  // By its own thread, under the tree's lock.

  /// After a join, during which no sleeper could ask it for news.
  void resume() noexcept;
  void relaxFences() noexcept;
  /// The lock keeps it from taking a later stop's interrupt with it.
  void endStop() noexcept;

 private:
  friend ForkChain;

  void announce() noexcept;
  bool settle(Fork& fork);
  bool leaveShared(Fork& fork, std::exception_ptr thrown);
  void join(ForkState& stolen) noexcept;
  void callOnNewStack(FunctionRef<void(ForkChain&)> body);

  ForkTree& tree_;
  const int exceptionsAtStart_;
  const std::uint32_t thread_ = numberOfThisThread();
  Fencing fencing_{fences_};
  // A thread sets it after it has counted itself idle. announce() clears it before its last look.
  std::atomic<bool> newsWanted_{true};
  // Once it has been short of stack, as a loop at that depth is again with each call.
  std::optional<SpareStack> spareStack_;
  TaskFrame frame_;
  Entry entry_;
};

}  // namespace rota::detail
