#pragma once

#include <rota/core/detail/executor_core.hpp>
#include <rota/future/detail/node.hpp>

#include <memory>

#include "coroutine/spaced.hpp"

namespace rota::detail {

class Family;

/// The queue entry that makes a worker a family's runner. Dropped unrun, it unwinds the family on
/// the thread that drops it.
///
/// Until it is claimed the family cannot end, so it keeps nothing alive.
class Resumption final : public TaskControl, public Spaced, SharedCount {
 public:
  /// While it lives, this thread is offering a resumption of the family's.
  ///
  /// The executor may run or drop that before it returns. What follows must join the caller's
  /// agenda, or be left to the caller, or else a chain of coroutines or a loop of yields would
  /// recurse.
  class Offer {
   public:
    /// With `takesItBack`, the caller runs the family itself, if the executor would do so here.
    Offer(const Family& family, Agenda& agenda, bool takesItBack) noexcept;
    Offer(const Offer&) = delete;
    Offer& operator=(const Offer&) = delete;
    ~Offer();

    [[nodiscard]] bool wasDropped() const noexcept { return fate_ == Fate::dropped; }
    [[nodiscard]] bool cameBack() const noexcept { return fate_ == Fate::cameBack; }

   private:
    friend Resumption;
    enum class Fate { open, ran, cameBack, dropped };

    /// Null unless this thread is offering that family's, and has not seen it yet.
    static Offer* of(const Family& family) noexcept;

    static constinit thread_local Offer* innermost;

    const Family& family_;
    Agenda& agenda_;
    const bool takesItBack_;
    Offer* const outer_;
    Fate fate_ = Fate::open;
  };

  /// It has the name and priority of `head`, whose waiters hear when it is queued.
  [[nodiscard]] static boost::shared_ptr<Resumption> make(Family& family, Node& head);
  [[nodiscard]] boost::shared_ptr<Resumption> self() noexcept { return share(*this); }

  /// Throws what a user's executor throws, or `std::bad_alloc`.
  static void offerTo(ExecutorCore& executor, boost::shared_ptr<Resumption> resumption);

  Ran run() noexcept override;

 private:
  Resumption(Family& family, Node& head) noexcept : family_(family), head_(head) {}

  void dispose() noexcept override {}
  void drop() noexcept override;
  void handedBack() noexcept override;
  /// Only before it runs, as the head may not outlast that.
  [[nodiscard]] Sort sort() const noexcept override { return head_.sort(); }
  [[nodiscard]] const void* identity() const noexcept override { return &head_; }
  [[nodiscard]] bool hasFuture() const noexcept override { return true; }
  // Only the queue's own workers can claim it from there.
  [[nodiscard]] bool owns(const ExecutorCore& /*executor*/) const noexcept override { return true; }
  void enteredQueue() noexcept override { head_.announceChange(); }

  Family& family_;
  Node& head_;
};

}  // namespace rota::detail
