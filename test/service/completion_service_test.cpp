#include <rota/service/completion_service.hpp>

#include <rota/service/thread_pool_executor.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <memory>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(completion_services)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

BOOST_AUTO_TEST_CASE(futures_come_in_the_order_that_their_tasks_end) {
  const auto clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor pool({.corePoolSize = 4, .clock = clock});
  CompletionService<int> done(pool);
  const auto sleep = [](int seconds) {
    this_task::sleepFor(std::chrono::seconds(seconds));
    return seconds == 2 ? Failing{2}() : seconds;
  };
  for (const int seconds : {3, 1, 2}) {
    done.submit(sleep, seconds);
  }
  const TaskHandle cancelled = done.submit(sleep, 4);
  BOOST_TEST(!done.poll().has_value());
  BOOST_TEST(!done.poll(1ms).has_value());
  cancelled.cancel();
  clock->advance(0s);
  clock->advance(3s);
  BOOST_TEST(done.take().isCancelled());
  BOOST_TEST(done.take().get() == 1);
  BOOST_TEST(faultOf(done.poll().value()) == 2);
  BOOST_TEST(done.poll(patience).value().get() == 3);
  BOOST_TEST(!done.poll().has_value());
}

BOOST_AUTO_TEST_CASE(results_may_be_void_references_or_move_only) {
  int target = 0;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  CompletionService<void> nothing(pool);
  nothing.submit([&](std::stop_token /*stop*/) { target = 1; });
  nothing.take().get();
  BOOST_TEST(target == 1);
  CompletionService<int&> reference(pool);
  reference.submit([&]() -> int& { return target; });
  BOOST_TEST(&reference.take().get() == &target);
  CompletionService<std::unique_ptr<int>> owned(pool);
  owned.submit([](std::unique_ptr<int> given) { return given; }, std::make_unique<int>(2));
  BOOST_TEST(*owned.take().get() == 2);
}

BOOST_AUTO_TEST_CASE(each_future_goes_to_one_of_several_takers) {
  ThreadPoolExecutor pool({.corePoolSize = 2});
  ThreadPoolExecutor takers({.corePoolSize = 3});
  CompletionService<int> done(pool);
  std::vector<Future<int>> taken;
  std::vector<int> expected;
  for (int i = 0; i < 500; ++i) {
    taken.push_back(takers.submit([&] { return done.take().get(); }));
    done.submit(increment, i);
    expected.push_back(i + 1);
  }
  std::vector<int> values = resultOf(whenAll(std::move(taken)));
  std::ranges::sort(values);
  BOOST_TEST(values == expected);
}

BOOST_AUTO_TEST_CASE(a_rejection_comes_out_as_a_failed_future) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  CompletionService<int> done(pool);
  pool.shutdown();
  done.submit(increment, 0);
  BOOST_CHECK_THROW(done.poll().value().get(), RejectedExecution);
}

BOOST_AUTO_TEST_CASE(destroying_it_cancels_nothing_and_reports_failures_that_nobody_took) {
  Reports reports;
  ThreadPoolExecutor pool({.corePoolSize = 1, .onError = reports.handler()});
  TaskHandle pending;
  {
    CompletionService<int> done(pool);
    done.submit(Failing{});
    pool.awaitIdle();
    pool.pause();
    pending = done.submit(Failing{});
  }
  BOOST_TEST(reports.size() == 1U);
  BOOST_TEST(!pending.isDone());
  pool.close();
  BOOST_TEST(reports.size() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()
