#include "fork/fork_state.hpp"

#include <utility>

#include "core/assert.hpp"
#include "core/chaos.hpp"
#include "core/probe.hpp"
#include "core/scope_exit.hpp"
#include "fork/strand.hpp"
#include "fork/tree.hpp"
#include "pool/shift.hpp"

namespace rota::detail {

void ForkState::run() noexcept {
  ForkTree& tree = owner.tree();
  const Environment& environment = tree.origin().environment;
  const auto runHere = [&]() noexcept {
    Strand strand(tree, &owner.entry().lineage);
    tree.add(strand, *this);
    const ScopeExit leave([&] { tree.remove(strand, *this); });
    if (strand.stopRequested()) {
      return;
    }
    hasRun = true;
    Probe* const probe =
        Shift::current() != nullptr ? Shift::current()->pool().environment.probe : nullptr;
    if (probe != nullptr) {
      probe->steals.fetch_add(1, std::memory_order_relaxed);
    }
    const Probe::Slice slice(probe, [this] {
      return Event{.kind = Event::Kind::begins, .sort = Sort::fork, .owner = owner.thread()};
    });
    if (std::exception_ptr thrown = escapeFrom([&] { strand.run([this] { fork.run(fork); }); })) {
      tree.fail(fork, std::move(thrown));
    }
  };

  const Callers* const outerCallers = Callers::adopt(&tree.origin().callers);
  chaos();
  if (context) {
    // A wrapper that fails is as a hook that does, and leaves the fork to its owner.
    const std::exception_ptr thrown = escapeFrom([&] {
      context->enter([&] {
        tree.offerContext();
        runHere();
      });
    });
    if (thrown) {
      environment.report(thrown);
    }
    context.reset();
  } else {
    runHere();
  }
  Callers::adopt(outerCallers);
  chaos();
  tree.finish(*this);
}

}  // namespace rota::detail
