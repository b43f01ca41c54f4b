#pragma once

#include <rota/coroutine/detail/flow.hpp>
#include <rota/coroutine/detail/future_wait.hpp>

#include <boost/smart_ptr/intrusive_ptr.hpp>

#include <coroutine>
#include <memory>

#include "coroutine/family.hpp"

namespace rota::detail {

class Sleep;

/// Runs a flow's frames inside its node's, and suspends them. `Family` says when.
class Coroutine final : public Family::Member, public Spaced {
 public:
  Coroutine(Node& node, boost::intrusive_ptr<Family> family) noexcept
      : Member(node), family_(std::move(family)) {}
  ~Coroutine() override;

  [[nodiscard]] static Coroutine& of(Flow& flow) noexcept { return static_cast<Coroutine&>(flow); }
  /// The one whose frame is running on this thread.
  [[nodiscard]] static Coroutine& running() noexcept;

  [[nodiscard]] Family& family() const noexcept { return *family_; }
  [[nodiscard]] std::unique_ptr<Flow> makeOperand(Node& node) const;

  /// It is under way from now on, though it has not run.
  void adopt(Root root) noexcept;
  /// Instead of ever running it.
  void discard() noexcept;

  // For an awaiter. It sees to it that `wake` is called once, which may be before it has suspended.

  /// It awaits the source of `wait` until it is resumed, and is held up by it until `forget`.
  void expect(WaitLink& wait, Shield shield, Agenda& agenda) noexcept;
  void forget(WaitLink& wait) noexcept { family_->forget(*this, wait); }
  void suspendAt(std::coroutine_handle<> frame, FutureWait& wait) noexcept;
  void suspendAt(std::coroutine_handle<> frame, Sleep& sleep) noexcept;
  /// This one needs no `wake`.
  void yieldAt(std::coroutine_handle<> frame) noexcept;
  /// From any thread.
  void wake(Agenda& agenda) noexcept { family_->wake(*this, agenda); }
  /// Throws `Cancelled` if it has been resumed only because its executor would not.
  void throwIfOrphaned() const;

  [[nodiscard]] bool isUnderWay() const noexcept override { return static_cast<bool>(root_); }
  [[nodiscard]] bool isExcused() const noexcept override { return family_->isClosing(); }
  // GCC guesses the target of these calls, and would flatten a whole family into each node's path.
  [[gnu::noinline]] void proceed() override;
  [[gnu::noinline]] Node::Stretch carryOn(bool interruptible, Agenda& agenda) noexcept override;
  [[gnu::noinline]] void cancelAwaited(Agenda& agenda) noexcept override {
    family_->cancelAwaited(*this, agenda);
  }
  [[gnu::noinline]] void reconsider() noexcept override { family_->reconsider(); }
  [[nodiscard]] NodePtr awaitedAfter(Cursor& cursor) noexcept override;
  [[nodiscard]] boost::shared_ptr<TaskControl> resumption() noexcept override;

 private:
  void runFrames() noexcept;
  void end();

  static constinit thread_local Coroutine* innermost;

  const boost::intrusive_ptr<Family> family_;
  Root root_;
  std::coroutine_handle<> suspendedAt_;
  FutureWait* wait_ = nullptr;  // It may have more to wait for when woken.
};

}  // namespace rota::detail
