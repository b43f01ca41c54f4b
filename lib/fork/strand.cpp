#include "fork/strand.hpp"

#include <rota/core/errors.hpp>

#include <exception>
#include <new>
#include <utility>

#include "core/assert.hpp"
#include "core/chaos.hpp"
#include "core/doing.hpp"
#include "core/scope_exit.hpp"
#include "core/spin.hpp"
#include "core/waiter.hpp"
#include "fork/root.hpp"
#include "fork/tree.hpp"
#include "platform/stack.hpp"

namespace rota::detail {

// Every chain is a strand.

void ForkChain::prepare(FunctionRef<void(ForkChain&)> body) {
  Strand* const strand = Strand::current();
  if (strand != nullptr && !strand->isStopping()) {
    strand->callOnNewStack(body);
    return;
  }
  // A destructor that throws while the stack unwinds would abort, so its forks take no stop.
  const bool isUnwinding = strand != nullptr
                               ? std::uncaught_exceptions() > strand->exceptionsAtStart_
                               : taskIsUnwinding();
  if (strand != nullptr && !isUnwinding) {
    throwCancelled();
  }
  callAsRoot(body, isUnwinding ? OuterStop::ignored : OuterStop::followed);
}

void ForkChain::announce() noexcept {
  static_cast<Strand*>(this)->announce();
}

bool ForkChain::settle(Fork& fork) {
  return static_cast<Strand*>(this)->settle(fork);
}

void ForkChain::abandon(Fork& fork) {
  auto& strand = static_cast<Strand&>(*this);
  fork.older->newer.store(nullptr, std::memory_order_relaxed);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (strand.entry_.tail.mayBeShared(fork)) {
    strand.leaveShared(fork, caught());
  }
  top_ = fork.older;
  throw;
}

void ForkChain::throwCancelled() {
  throw Cancelled();
}

void ForkChain::rethrowInterrupt() {
  if (Strand::current()->stopRequested()) {
    throwCancelled();
  }
  throw;
}

Strand::Strand(ForkTree& tree, const Lineage* parent) noexcept
    : ForkChain(stackLowMark()),
      tree_(tree),
      exceptionsAtStart_(std::uncaught_exceptions()),
      frame_(tree.origin().taskStop, tree.origin().environment, tree.origin().interruptible, this),
      entry_(*this, parent) {
  top_ = &entry_.tail.base();
}

Strand::~Strand() {
  ROTA_ASSERT(top_ == &entry_.tail.base());
}

bool Strand::stopRequested() noexcept {
  // The task's stop is seen here before it has reached the tree. A leaf that returns early for it
  // must not be believed.
  if (!isStopping() && tree_.origin().isStopped()) {
    beginStop();
  }
  return isStopping();
}

std::stop_token Strand::stopToken() {
  if (std::stop_token taken = tree_.tokenOf(*this, *top_); taken.stop_possible()) {
    return taken;
  }
  const ForkOrigin& origin = tree_.origin();
  ForkTokens made;
  std::stop_source source =
      made.emplace_front(*top_, origin.taskStop.source().get_token(), origin.poolStop).source;
  if (!tree_.addToken(*this, made) || stopRequested()) {
    source.request_stop();
  }
  return source.get_token();
}

void Strand::endStop() noexcept {
  stopping_.store(false, std::memory_order_relaxed);
  frame_.withdrawInterrupt();
}

ForkState* Strand::steal() noexcept {
  if (!entry_.tail.hasForks()) {
    return nullptr;
  }
  fencing_.require();
  return entry_.tail.steal();
}

void Strand::askForNews() noexcept {
  newsWanted_.store(true);
  fencing_.require();
}

void Strand::resume() noexcept {
  newsWanted_.store(true, std::memory_order_relaxed);
  fencing_.resume();
}

void Strand::relaxFences() noexcept {
  if (!newsWanted_.load(std::memory_order_relaxed)) {
    fencing_.relax();
  }
}

void Strand::announce() noexcept {
  fencing_.fence();
  if (!newsWanted_.load() || tree_.callForHelp(*this)) {
    return;
  }
  chaos();
  newsWanted_.store(false);
  if (tree_.callForHelp(*this)) {
    newsWanted_.store(true, std::memory_order_relaxed);
  }
}

bool Strand::settle(Fork& fork) {
  ROTA_ASSERT(top_ == &fork);
  fencing_.fence();
  if (entry_.tail.mayBeShared(fork)) {
    return leaveShared(fork, nullptr);
  }
  top_ = fork.older;
  if (fencing_.isDueToRelax() && !newsWanted_.load(std::memory_order_relaxed)) {
    tree_.relaxFences(*this);
  }
  return true;
}

/// As `takeBack`. `thrown` is what the other side of the fork has failed with, if it has.
[[gnu::noinline]] bool Strand::leaveShared(Fork& fork, std::exception_ptr thrown) {
  const NoInterruption quiet;
  chaos();
  if (ForkState* const stolen = tree_.beginJoin(*this, fork)) {
    if (thrown) {
      tree_.fail(fork, std::move(thrown));
    }
    join(*stolen);
  }
  const ForkTree::Ending ending = tree_.leave(*this, fork);
  top_ = fork.older;
  static_cast<void>(stopRequested());  // The thief may have seen it first.
  if (ending.error) {
    throwIfStopping();  // A stop from above has no interrupt left with which to tell the caller.
    std::rethrow_exception(ending.error);
  }
  return !ending.hasRun;
}

/// Waits for the thief, and meanwhile steals from it and from its own thieves.
void Strand::join(ForkState& stolen) noexcept {
  static constinit thread_local Spinner spinner;
  for (;;) {
    ForkState* beneath = nullptr;
    const auto look = [&] {
      if (stolen.isDone.load()) {
        return true;
      }
      beneath = tree_.stealBeneath(stolen);
      return beneath != nullptr;
    };
    if (!look() && !spinner.until(look)) {
      const Doing blocked(Doing::Verb::awaitsJoin);
      const Waiter waiter;
      const ForkTree::Sleeper sleeper(tree_, stolen, waiter.parker());
      while (!look()) {
        waiter.parker().park();
      }
    }
    if (beneath == nullptr) {
      return;
    }
    beneath->run();
  }
}

void Strand::callOnNewStack(FunctionRef<void(ForkChain&)> body) {
  if (!spareStack_) {
    spareStack_.emplace();
  }
  std::exception_ptr thrown;
  const ScopeExit restore([this, outer = stackLimit_] { stackLimit_ = outer; });
  if (!callOnFreshStack([&]() noexcept {
        stackLimit_ = stackLowMark();
        thrown = escapeFrom([&] { body(*this); });
      })) {
    throw std::bad_alloc();
  }
  if (thrown) {
    std::rethrow_exception(thrown);
  }
}

}  // namespace rota::detail
