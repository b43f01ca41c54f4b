#include "core/gate.hpp"

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <thread>
#include <vector>

#include "support/waiting.hpp"

BOOST_AUTO_TEST_SUITE(gates)

using rota::detail::Gate;

BOOST_AUTO_TEST_CASE(every_pass_is_seen_even_with_more_threads_than_lanes) {
  constexpr std::size_t threads = 48;
  Gate gate;
  rota::test::Gate inside;
  std::atomic<std::size_t> leaving{0};
  std::vector<std::jthread> holders;
  holders.reserve(threads);
  for (std::size_t i = 0; i < threads; ++i) {
    holders.emplace_back([&] {
      const Gate::Pass outer(gate);
      { const Gate::Pass nested(gate); }
      inside.pass();
      ++leaving;
    });
  }
  BOOST_TEST(inside.awaitArrivals(threads));
  BOOST_TEST(!gate.isEmpty());
  inside.open();
  gate.drain();
  BOOST_TEST(leaving.load() == threads);
  BOOST_TEST(gate.isEmpty());
}

// Neither side has a fence but the gate's own, so this fails if a store can pass a later load.
BOOST_AUTO_TEST_CASE(nobody_is_inside_once_the_flag_is_down_and_the_gate_drained) {
  Gate gate;
  std::atomic<bool> open{false};
  std::atomic<unsigned> visits{0};
  const std::jthread visitor([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (open.load(std::memory_order_relaxed)) {
        const Gate::Pass pass(gate);
        if (open.load()) {
          visits.store(visits.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
        }
      }
    }
  });
  unsigned lateVisits = 0;
  for (int round = 0; round < 20'000; ++round) {
    open.store(true);
    rota::detail::relax(8);
    open.store(false);
    gate.drain();
    const unsigned settled = visits.load();
    rota::detail::relax(8);
    lateVisits += visits.load() - settled;
  }
  BOOST_TEST(lateVisits == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
