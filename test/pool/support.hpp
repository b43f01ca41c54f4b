#pragma once

#include <rota/core/errors.hpp>
#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "core/chaos.hpp"
#include "support/log.hpp"
#include "support/waiting.hpp"

namespace rota::test {

using Reason = RejectedExecution::Reason;

inline void nothing() {}

/// Runs `check` on each kind of queue that stores tasks.
inline void onEachQueue(Size capacity, const std::function<void(WorkQueue)>& check) {
  for (const auto& [name, queue] : {std::pair("segmented", WorkQueue::segmented(capacity)),
                                    std::pair("lockFree", WorkQueue::lockFree(capacity)),
                                    std::pair("locked", WorkQueue::locked(capacity)),
                                    std::pair("priority", WorkQueue::priority(capacity))}) {
    BOOST_TEST_CONTEXT("on the " << name << " queue") {
      check(queue);
    }
  }
}

/// The same, and on a hand-off.
inline void onEachQueueAndHandoff(Size capacity, const std::function<void(WorkQueue)>& check) {
  onEachQueue(capacity, check);
  BOOST_TEST_CONTEXT("on a hand-off") {
    check(WorkQueue::handoff());
  }
}

/// Holds the only worker of `pool` at `gate`.
inline void occupy(ExecutorService& pool, Gate& gate) {
  pool.execute(gate.task());
  BOOST_TEST(gate.awaitArrivals(1));
}

/// Why `call` was rejected, if it was.
inline std::optional<Reason> refusalOf(const std::function<void()>& call) {
  try {
    call();
    return std::nullopt;
  } catch (const RejectedExecution& error) {
    return error.reason();
  }
}

/// While it lives, threads are disturbed at every other point where a race could hide.
class Storm {
 public:
  Storm() { detail::setChaos(std::random_device()(), 2); }
  Storm(const Storm&) = delete;
  Storm& operator=(const Storm&) = delete;
  ~Storm() { detail::setChaos(1, detail::usualRarity); }
};

}  // namespace rota::test
