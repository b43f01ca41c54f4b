#include <rota/service/executor_service.hpp>

#include <rota/service/thread_pool_executor.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>
#include <memory>
#include <optional>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(bulk_calls)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

using Tasks = std::vector<std::function<int()>>;
using Searches = std::vector<std::function<std::optional<int>()>>;

/// A task that sleeps on its pool's clock, and then answers.
auto after(std::chrono::seconds delay, int answer) {
  return [=] {
    this_task::sleepFor(delay);
    return answer;
  };
}

std::optional<int> miss() {
  return std::nullopt;
}

struct Timed {
  Reports reports;
  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor pool{{.corePoolSize = 3, .clock = clock, .onError = reports.handler()}};
};

BOOST_FIXTURE_TEST_CASE(invoke_all_gives_every_outcome_in_input_order_once_all_are_done, Timed) {
  auto all = pool.invokeAll(Tasks{after(2s, 1), Failing{2}, after(1s, 3)});
  clock->advance(1s);
  BOOST_TEST(!all.isDone());
  clock->advance(1s);
  auto futures = resultOf(std::move(all));
  BOOST_REQUIRE(futures.size() == 3U);
  BOOST_TEST(futures[0].get() == 1);
  BOOST_TEST(faultOf(std::move(futures[1])) == 2);
  BOOST_TEST(futures[2].get() == 3);
}

BOOST_FIXTURE_TEST_CASE(invoke_any_gives_the_first_success_and_cancels_the_rest, Timed) {
  auto any = pool.invokeAny(after(3600s, 1), Failing{}, after(1s, 3));
  clock->advance(1s);
  BOOST_REQUIRE(any.isDone());
  BOOST_TEST(any.get() == 3);
  BOOST_TEST(pool.awaitIdle(patience));
  any = {};
  BOOST_TEST(reports.size() == 0U);
}

BOOST_AUTO_TEST_CASE(invoke_any_with_no_success_gives_the_last_failure) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  BOOST_TEST(faultOf(pool.invokeAny(Tasks{Failing{1}, Failing{2}, Failing{3}})) == 3);
}

BOOST_FIXTURE_TEST_CASE(invoke_first_gives_a_hit_else_a_failure_else_nothing, Timed) {
  BOOST_CHECK(
      resultOf(pool.invokeFirst(Searches{miss, Failing{}, after(0s, 4), after(3600s, 5)})) == 4);
  BOOST_TEST(faultOf(pool.invokeFirst(Searches{Failing{6}, miss})) == 6);
  BOOST_TEST(!resultOf(pool.invokeFirst(miss, miss)).has_value());
  BOOST_TEST(pool.awaitIdle(patience));
}

BOOST_FIXTURE_TEST_CASE(timed_invoke_all_cancels_what_is_unfinished, Timed) {
  const auto slow = after(3s, 0);
  bool lastRan = false;
  const auto last = [&] { return lastRan = true; };
  auto all = pool.invokeAll(Tasks{after(1s, 1), slow, slow, slow, last}, 2s);
  clock->advance(2s - 1ns);
  BOOST_TEST(!all.isDone());
  clock->advance(1ns);
  BOOST_REQUIRE(all.isDone());
  auto futures = all.get();
  BOOST_TEST(futures[0].get() == 1);
  BOOST_TEST(std::ranges::count_if(futures, &Future<int>::isCancelled) == 4);
  BOOST_TEST(!lastRan);
}

BOOST_FIXTURE_TEST_CASE(timed_invoke_any_and_first_fail_with_timed_out, Timed) {
  auto any = pool.invokeAny(Tasks{after(3s, 1)}, 2s);
  auto first = pool.invokeFirst(Searches{after(3s, 1), miss}, 2s);
  auto inTime = pool.invokeAny(Tasks{after(1s, 7)}, 2s);
  clock->advance(2s - 1ns);
  BOOST_TEST((!any.isDone() && !first.isDone()));
  clock->advance(1ns);
  BOOST_REQUIRE(any.isDone() && first.isDone());
  BOOST_CHECK_THROW(any.get(), TimedOut);
  BOOST_CHECK_THROW(first.get(), TimedOut);
  BOOST_TEST(inTime.get() == 7);
  BOOST_TEST(pool.awaitIdle(patience));
}

BOOST_FIXTURE_TEST_CASE(cancelling_a_bulk_call_cancels_every_task, Timed) {
  const auto all = pool.invokeAll(Tasks(10, after(3600s, 0)));
  clock->advance(0s);
  BOOST_TEST(all.cancel());
  BOOST_TEST(pool.awaitIdle(patience));
  BOOST_TEST(pool.getCompletedTaskCount() == 3U);
}

BOOST_FIXTURE_TEST_CASE(an_lvalue_range_is_copied_and_an_rvalue_is_moved, Timed) {
  Tasks kept{after(0s, 1)};
  BOOST_TEST(pool.invokeAny(kept).get() == 1);
  BOOST_TEST(kept[0]() == 1);

  auto owner = [owned = std::make_unique<int>(2)]() mutable { return std::move(owned); };
  std::vector<decltype(owner)> moved;
  moved.push_back(std::move(owner));
  BOOST_TEST(*pool.invokeAny(std::move(moved)).get() == 2);
}

BOOST_FIXTURE_TEST_CASE(tasks_may_take_a_stop_token_and_return_void_or_a_reference, Timed) {
  bool stoppable = false;
  pool.invokeAll([&](std::stop_token stop) { stoppable = stop.stop_possible(); }).get().at(0).get();
  BOOST_TEST(stoppable);
  BOOST_TEST(&pool.invokeAny([&]() -> bool& { return stoppable; }).get() == &stoppable);
}

BOOST_FIXTURE_TEST_CASE(an_empty_range_is_an_error_only_for_invoke_any, Timed) {
  BOOST_TEST(resultOf(pool.invokeAll(Tasks())).empty());
  BOOST_TEST(!resultOf(pool.invokeFirst(Searches())).has_value());
  BOOST_CHECK_THROW(static_cast<void>(pool.invokeAny(Tasks())), std::invalid_argument);
}

BOOST_FIXTURE_TEST_CASE(one_empty_callable_refuses_the_whole_call, Timed) {
  Tasks tasks{after(0s, 1), nullptr};
  BOOST_CHECK_THROW(static_cast<void>(pool.invokeAll(tasks)), std::invalid_argument);
  BOOST_CHECK_THROW(static_cast<void>(pool.invokeAll(std::move(tasks))), std::invalid_argument);
  BOOST_TEST(static_cast<bool>(tasks[0]));
  BOOST_TEST(pool.getTaskCount() == 0U);
}

BOOST_AUTO_TEST_CASE(a_rejection_fails_that_task_and_is_not_thrown) {
  ThreadPoolExecutor pool({.corePoolSize = 1, .queue = WorkQueue::locked(1)});
  pool.pause();
  auto all = pool.invokeAll(Tasks(2, after(0s, 1)));
  pool.resume();
  auto futures = resultOf(std::move(all));
  BOOST_TEST(futures[0].get() == 1);
  BOOST_CHECK_THROW(futures[1].get(), RejectedExecution);
  pool.shutdown();
  BOOST_CHECK_THROW(resultOf(pool.invokeAny(Tasks{after(0s, 1)})), RejectedExecution);
}

BOOST_AUTO_TEST_SUITE_END()
