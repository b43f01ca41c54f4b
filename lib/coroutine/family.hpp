#pragma once

#include <rota/core/detail/executor_core.hpp>
#include <rota/coroutine/detail/flow.hpp>
#include <rota/coroutine/detail/future_wait.hpp>

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/slist.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include <cstdint>
#include <exception>
#include <memory>

#include "core/mutex.hpp"
#include "coroutine/spaced.hpp"
#include "coroutine/whereabouts.hpp"
#include "pool/residents.hpp"

namespace rota::detail {

class Resumption;
class Sleep;
class TimerThread;

/// A task's coroutine, its *head*, and the operands beneath that. They take turns: one thread at a
/// time is the family's *runner*, and runs the members that are ready. Whoever wakes a member of a
/// family with no runner has the executor provide one.
///
/// Each member keeps it alive. A million may be suspended at once, so the fields are packed.
class Family final : public Resident, public boost::intrusive_ref_counter<Family>, public Spaced {
 public:
  /// What a family knows of one of its coroutines.
  class Member : public Flow {
   public:
    // Before it is added.

    /// `close` is to leave its delays alone.
    void outlastClose() noexcept { outlastsClose_ = true; }
    /// It need not run if it is stopped first.
    void allowSkipping() noexcept { mayBeSkipped_ = true; }

    [[nodiscard]] bool outlastsClose() const noexcept { return outlastsClose_; }

   protected:
    using Flow::Flow;

    // For the runner. Each is true once.

    /// Whether it has been given its turn.
    [[nodiscard]] bool takeTurn() noexcept {
      const bool wasDue = isDue_;
      isDue_ = false;
      return wasDue;
    }
    [[nodiscard]] bool takeLeaveToSkip() noexcept {
      const bool hadLeave = mayBeSkipped_;
      mayBeSkipped_ = false;
      return hadLeave;
    }

   private:
    friend Family;

    // The small fields come first, and fill the flow's last word.
    bool isDue_ : 1 = false;  // The runner's, as is the next.
    bool mayBeSkipped_ : 1 = false;
    bool outlastsClose_ = false;

    // Guarded by the family's mutex.
    bool cancelsLastWait_ = false;
    std::uint32_t lastWait_ = 0;
    boost::intrusive::slist_member_hook<> inReady_;
    // Each node that it has awaited, until that has stopped. Oldest first.
    boost::intrusive::list<WaitLink, boost::intrusive::constant_time_size<false>> waits_;
    Sleep* sleep_ = nullptr;
  };

  Family() noexcept;
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;
  ~Family();

  /// What a new one and its head can afford. Once there are many, memory matters more.
  [[nodiscard]] static Gap gapForNext() noexcept;

  // For the runner.

  /// The caller becomes that.
  void begin(Member& head) noexcept;
  /// It is ready.
  void add(Member& operand) noexcept;
  void end(const Member& member) noexcept;
  /// For a member that is under way.
  [[nodiscard]] const Node& head() const noexcept { return head_->node(); }
  [[nodiscard]] bool isHead(const Member& member) const noexcept { return &member == head_; }
  // What the member waits for, until its next turn.
  void expect(Member& member, WaitLink& wait, Shield shield) noexcept;
  void expect(Member& member, Sleep& sleep) noexcept;
  /// It is ready, but only once the executor has provided another runner.
  void yield(Member& member) noexcept { yielder_ = &member; }
  /// Whether nothing could tell a `yield` from going straight on.
  [[nodiscard]] bool hasNobodyToYieldTo() noexcept;
  [[nodiscard]] TimerThread& timers();
  /// Whether it is being run only because its executor would not.
  [[nodiscard]] bool isOrphaned() const noexcept { return isOrphaned_; }
  /// Runs members until none is ready, and gives up the role. Tells how the head has fared.
  Node::Stretch run(bool interruptible, Agenda& agenda) noexcept;
  /// The same after the head's first stretch, which need not have been on its executor.
  Node::Stretch carryOn(bool interruptible, Agenda& agenda) noexcept;

  // For whoever holds its resumption, which is to be that.

  /// That will not run. Another must follow, or `run`.
  void forgetResumption() noexcept { enlist(nullptr); }
  void findRunner(Agenda& agenda) noexcept;
  /// The executor has refused to provide a runner, with that exception if any.
  void orphan(const std::exception_ptr& error) noexcept;

  // For any thread.

  [[nodiscard]] bool isClosing() const noexcept { return executor_ && executor_->isClosing(); }
  void wake(Member& member, Agenda& agenda) noexcept;
  /// Its source has stopped.
  void forget(Member& member, WaitLink& wait) noexcept;
  void cancelAwaited(Member& member, Agenda& agenda) noexcept;
  void reconsider() noexcept override;
  [[nodiscard]] NodePtr awaitedAfter(Member& member, Cursor& cursor) noexcept;
  [[nodiscard]] boost::shared_ptr<TaskControl> resumption() noexcept;
  [[nodiscard]] Whereabouts whereabouts(const Member& member);

 private:
  using Hook = boost::intrusive::member_hook<Member, boost::intrusive::slist_member_hook<>,
                                             &Member::inReady_>;
  using Ready = boost::intrusive::slist<Member, Hook, boost::intrusive::constant_time_size<false>,
                                        boost::intrusive::cache_last<true>>;

  [[nodiscard]] boost::shared_ptr<Resident> share() noexcept override;
  [[nodiscard]] boost::shared_ptr<TaskControl> task() noexcept override {
    return head_->node().self();
  }
  [[nodiscard]] Pool* pool() const noexcept;
  /// Returns whether the caller must find a runner.
  [[nodiscard]] bool makeReady(Member& member) noexcept ROTA_REQUIRES(mutex_);
  void endSleep(Member& member) noexcept ROTA_REQUIRES(mutex_);
  Node::Stretch runTurns(unsigned turnsLeft, bool interruptible, Agenda& agenda) noexcept;
  /// Null if the caller is no longer the runner.
  [[nodiscard]] Member* nextTurn(unsigned& turnsLeft, Agenda& agenda) noexcept;
  /// Returns false if the caller must be the runner after all. The caller keeps the head alive.
  [[nodiscard]] bool handOver(Agenda& agenda, bool wasRunning) noexcept;
  void enlist(Resumption* resumption) noexcept;

  // Written by the runner, under the mutex.
  Member* head_ = nullptr;                  // Its node keeps itself alive while this is set.
  std::shared_ptr<ExecutorCore> executor_;  // With none, whoever wakes it runs it.
  std::shared_ptr<TimerThread> timers_;
  TimePoint began_;  // On the head's clock.

  Member* yielder_ = nullptr;  // The runner's.

  Ready ready_ ROTA_GUARDED_BY(mutex_);
  Resumption* resumption_ ROTA_GUARDED_BY(mutex_) = nullptr;
  std::uint32_t sleepers_ ROTA_GUARDED_BY(mutex_) = 0;  // Those that `close` would cancel.
  bool hasRunner_ ROTA_GUARDED_BY(mutex_) = false;      // Or one has been asked for.
  bool isOrphaned_ = false;                             // The runner's.
  BriefMutex mutex_;                                    // Taken before the lock of a timer store.
};

}  // namespace rota::detail
