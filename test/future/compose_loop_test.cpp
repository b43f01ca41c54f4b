// A loop through a composing step runs in flat stack. Its memory is watched in faults/.

#include <rota/future/future.hpp>

#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "support/futures.hpp"
#include "support/scale.hpp"

BOOST_AUTO_TEST_SUITE(compose_loops)

using namespace rota;
using namespace rota::test;

using Step = std::function<Future<int>(int)>;

constexpr int rounds = scaled(20'000, 3'000);
/// How many composing steps may be on one stack before the next is put off.
constexpr int mostNested = 32;

/// Composes `source(n)` for each n from `left` down, and ends with `last()`.
struct Loop {
  Future<int> from(int left) {
    return source(left).thenCompose(Step([this](int n) {
      deepest = std::max(deepest, ++nested);
      Future<int> rest = n == 0 ? last() : from(n - 1);
      --nested;
      return rest;
    }));
  }

  Future<int> onLittleStack() {
    Future<int> end;
    withLittleStack([&] { end = from(rounds); });
    return end;
  }

  Step source = readyWith;
  std::function<Future<int>()> last = [] { return readyWith(7); };
  int nested = 0;
  int deepest = 0;
};

BOOST_FIXTURE_TEST_CASE(a_loop_over_ready_futures_is_done_when_its_first_call_returns, Loop) {
  auto end = onLittleStack();
  BOOST_TEST(end.isDone());
  BOOST_TEST(resultOf(std::move(end)) == 7);
  BOOST_TEST(deepest <= mostNested + 1);
}

BOOST_FIXTURE_TEST_CASE(a_failure_in_the_last_round_is_the_loops, Loop) {
  last = [] { return failedWith(3); };
  BOOST_TEST(faultOf(onLittleStack()) == 3);
}

BOOST_FIXTURE_TEST_CASE(cancelling_a_loop_cancels_the_round_that_it_has_come_to, Loop) {
  Promise<int> pending;
  last = [&] { return pending.getFuture(); };
  const auto end = onLittleStack();
  withLittleStack([&] { end.cancel(); });
  BOOST_TEST(pending.stopToken().stop_requested());
}

BOOST_FIXTURE_TEST_CASE(ready_and_pending_rounds_may_be_mixed, Loop) {
  std::optional<std::pair<Promise<int>, int>> pending;
  source = [&](int n) {
    return n % 1000 == 0 ? pending.emplace(Promise<int>(), n).first.getFuture() : readyWith(n);
  };
  auto end = onLittleStack();
  withLittleStack([&] {
    while (auto round = std::exchange(pending, std::nullopt)) {
      round->first.setValue(round->second);
    }
  });
  BOOST_TEST(resultOf(std::move(end)) == 7);
}

Future<int> retried(int left) {
  return (left == 0 ? readyWith(7) : failedWith(left))
      .exceptionallyCompose([left](const std::exception_ptr&) { return retried(left - 1); });
}

BOOST_AUTO_TEST_CASE(a_loop_of_retries_may_be_of_any_length) {
  Future<int> end;
  withLittleStack([&] { end = retried(rounds); });
  BOOST_TEST(resultOf(std::move(end)) == 7);
}

BOOST_AUTO_TEST_CASE(a_loop_may_be_of_any_length_on_the_caller_of_a_full_pool) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1,
                           .queue = WorkQueue::handoff(),
                           .rejection = RejectionPolicy::callerRuns()});
  pool.execute(gate.task());
  Step step;
  step = [&](int n) { return n == 0 ? readyWith(7) : readyWith(n - 1).thenCompose(pool, step); };
  Future<int> end;
  withLittleStack([&] { end = step(rounds); });
  gate.open();
  BOOST_TEST(resultOf(std::move(end)) == 7);
}

BOOST_FIXTURE_TEST_CASE(a_few_nested_steps_each_run_at_once, Loop) {
  BOOST_TEST(resultOf(from(mostNested - 1)) == 7);
  BOOST_TEST(deepest == mostNested);
}

BOOST_AUTO_TEST_CASE(a_step_that_is_no_part_of_the_loop_runs_at_once_at_any_depth) {
  int putOff = 0;
  Step step;
  step = [&](int n) {
    putOff += readyWith(n).thenCompose([](int same) { return readyWith(same); }).isDone() ? 0 : 1;
    return n == 0 ? readyWith(7) : readyWith(n - 1).thenCompose(step);
  };
  BOOST_TEST(resultOf(step(3 * mostNested)) == 7);
  BOOST_TEST(putOff == 0);
}

BOOST_AUTO_TEST_CASE(a_step_that_was_put_off_runs_when_the_enclosing_one_waits) {
  Step step;
  step = [&](int n) {
    return readyWith(n == 0 ? 0 : 1 + readyWith(n - 1).thenCompose(step).get());
  };
  BOOST_TEST(resultOf(step(3 * mostNested)) == 3 * mostNested);
}

BOOST_AUTO_TEST_CASE(a_handle_of_each_round_still_follows_that_round) {
  Promise<int> pending;
  std::vector<TaskHandle> handles;
  Step step;
  step = [&](int n) {
    auto round = n == 0 ? pending.getFuture() : readyWith(n - 1).thenCompose(step);
    handles.push_back(round.handle());
    return round;
  };
  auto end = step(3 * mostNested);
  BOOST_TEST(std::ranges::none_of(handles, &TaskHandle::isDone));
  pending.setValue(7);
  BOOST_TEST(std::ranges::all_of(handles, &TaskHandle::isDone));
  BOOST_TEST(std::ranges::none_of(handles, &TaskHandle::isCancelled));
  BOOST_TEST(resultOf(std::move(end)) == 7);
}

BOOST_AUTO_TEST_SUITE_END()
