#include "coroutine/coroutine.hpp"

#include <rota/core/errors.hpp>
#include <rota/coroutine/detail/frame.hpp>

#include <stdexcept>
#include <utility>

#include "core/assert.hpp"
#include "core/scope_exit.hpp"
#include "coroutine/frame_cache.hpp"
#include "future/agenda.hpp"
#include "platform/stack.hpp"
#include "pool/shift.hpp"

namespace rota::detail {

constinit thread_local Coroutine* Coroutine::innermost = nullptr;
constinit thread_local FrameCache* FrameCache::innermost = nullptr;

std::unique_ptr<Flow> Flow::make(Node& node, Flow* parent) {
  if (parent != nullptr) {
    return Coroutine::of(*parent).makeOperand(node);
  }
  const Gap gap = Family::gapForNext();
  boost::intrusive_ptr<Family> family(new (gap) Family);
  return std::unique_ptr<Flow>(new (gap) Coroutine(node, std::move(family)));
}

void Flow::begin(Root root) {
  Coroutine& coroutine = Coroutine::of(*this);
  coroutine.adopt(root);
  coroutine.family().begin(coroutine);
  coroutine.proceed();
}

// NOLINTNEXTLINE(*-new-delete-overloads, cert-dcl54-cpp): its partner takes the size.
void* FrameBase::operator new(std::size_t bytes) {
  return FrameCache::allocate(bytes);
}

void FrameBase::operator delete(void* frame, std::size_t bytes) noexcept {
  FrameCache::release(frame, bytes);
}

void FrameBase::unhandled_exception() noexcept {
  error_ = caught();
}

void throwUnstartable(bool hasFrame) {
  if (hasFrame) {
    throw Cancelled();
  }
  throw std::invalid_argument("the Async (empty) must hold a coroutine that has not been consumed");
}

void destroyUnstarted(std::coroutine_handle<> frame) noexcept {
  withEnoughStack([frame] { frame.destroy(); });
}

Coroutine::~Coroutine() {
  ROTA_ASSERT(!isUnderWay());
}

Coroutine& Coroutine::running() noexcept {
  ROTA_ASSERT(innermost != nullptr);
  return *innermost;
}

std::unique_ptr<Flow> Coroutine::makeOperand(Node& node) const {
  return std::unique_ptr<Flow>(new (Gap::none) Coroutine(node, family_));
}

void Coroutine::adopt(Root root) noexcept {
  ROTA_ASSERT(!isUnderWay());
  root_ = root;
  suspendedAt_ = root;
}

void Coroutine::discard() noexcept {
  destroyUnstarted(std::exchange(root_, nullptr));
}

void Coroutine::expect(WaitLink& wait, Shield shield, Agenda& agenda) noexcept {
  family_->expect(*this, wait, shield);
  node().announceChange();
  // Pairs with a stop, which is requested before it looks for what is awaited.
  if (stopRequested()) {
    cancelAwaited(agenda);
  }
}

void Coroutine::suspendAt(std::coroutine_handle<> frame, FutureWait& wait) noexcept {
  suspendedAt_ = frame;
  wait_ = &wait;
}

void Coroutine::suspendAt(std::coroutine_handle<> frame, Sleep& sleep) noexcept {
  suspendedAt_ = frame;
  family_->expect(*this, sleep);
  // Likewise, and so does a close().
  if (Agenda agenda; stopRequested()) {
    cancelAwaited(agenda);
  } else if (family_->isClosing()) {
    family_->reconsider();
  }
}

void Coroutine::yieldAt(std::coroutine_handle<> frame) noexcept {
  suspendedAt_ = frame;
  family_->yield(*this);
}

void Coroutine::throwIfOrphaned() const {
  if (family_->isOrphaned() && stopRequested()) [[unlikely]] {
    throw Cancelled();
  }
}

void Coroutine::proceed() {
  if (takeLeaveToSkip() && stopRequested()) {
    discard();
    throw Cancelled();
  }
  if (takeTurn() && (wait_ == nullptr || wait_->isOver())) {
    wait_ = nullptr;
    runFrames();
  }
  if (root_.done()) {
    end();
  } else {
    node().decorate();  // From inside its context, for the next stretch.
  }
}

void Coroutine::runFrames() noexcept {
  Coroutine* const outer = std::exchange(innermost, this);
  Worker* const worker = Shift::current() != nullptr ? &Shift::current()->worker() : nullptr;
  if (worker != nullptr) {
    worker->coroutines.add(1);
  }
  FrameCache cache;
  for (std::coroutine_handle<> frame = suspendedAt_; frame; frame = takeNext()) {
    frame.resume();
  }
  if (worker != nullptr) {
    worker->coroutines.add(-1);
  }
  innermost = outer;
}

void Coroutine::end() {
  const std::coroutine_handle<> frame = std::exchange(root_, nullptr);
  const ScopeExit destroy([frame] { frame.destroy(); });
  family_->end(*this);
  node().collectFrame(frame.address());
}

Node::Stretch Coroutine::carryOn(bool interruptible, Agenda& agenda) noexcept {
  return family_->carryOn(interruptible, agenda);
}

NodePtr Coroutine::awaitedAfter(Cursor& cursor) noexcept {
  return family_->awaitedAfter(*this, cursor);
}

boost::shared_ptr<TaskControl> Coroutine::resumption() noexcept {
  return family_->resumption();
}

}  // namespace rota::detail
