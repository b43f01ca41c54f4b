#include <rota/service/executor_service.hpp>

#include <rota/service/completion_service.hpp>
#include <rota/service/scheduled_thread_pool_executor.hpp>
#include <rota/service/serial_executor.hpp>
#include <rota/service/task_scope.hpp>
#include <rota/service/thread_pool_executor.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>
#include <string>
#include <system_error>
#include <thread>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(waiting_on_a_worker)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

int one() {
  return 1;
}

/// Each way to wait for a task of `executor`. Each gives 1.
const std::vector<std::function<int(ExecutorService&)>>& waits() {
  static const std::vector<std::function<int(ExecutorService&)>> all{
      [](ExecutorService& e) { return e.submit(one).get(); },
      [](ExecutorService& e) { return boost::future<int>(e.submit(one)).get(); },
      [](ExecutorService& e) { return e.submit(one).share().get(); },
      [](ExecutorService& e) { return e.submit(one).get_exception_ptr() ? 0 : 1; },
      [](ExecutorService& e) { return e.submit(increment, -1).thenApply(e, increment).get(); },
      [](ExecutorService& e) {
        return e.submit(one).thenCompose([&](int) { return e.submit(one); }).get();
      },
      [](ExecutorService& e) { return std::get<1>(whenAll(e.submit(one), e.submit(one)).get()); },
      [](ExecutorService& e) { return whenAny(boost::future<int>(e.submit(one))).get(); },
      [](ExecutorService& e) { return e.invokeAll(one, one).get().at(1).get(); },
      [](ExecutorService& e) { return e.invokeAny(Failing{}, one).get(); },
      [](ExecutorService& e) { return TaskScope(e).submit(one).get(); },
      [](ExecutorService& e) {
        TaskScope scope(e);
        auto task = scope.submit(one);
        scope.awaitIdle();
        return task.isDone() ? task.get() : 0;
      },
      [](ExecutorService& e) {
        CompletionService<int> done(e);
        done.submit(one);
        return done.take().get();
      }};
  return all;
}

BOOST_AUTO_TEST_CASE(every_wait_runs_its_own_task_and_no_other_on_a_pool_of_one) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  for (const auto& wait : waits()) {
    auto outer = pool.submit([&] {
      const auto unrelated = pool.submit(one);
      const int result = wait(pool);
      return unrelated.isDone() ? -1 : result;
    });
    BOOST_TEST(resultOf(std::move(outer)) == 1);
  }
}

BOOST_AUTO_TEST_CASE(every_wait_runs_what_is_ahead_in_a_serial_executor_and_nothing_behind) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  SerialExecutor serial(pool);
  SerialExecutor nested(serial);
  for (ExecutorService* line : {&serial, &nested}) {
    for (const auto& wait : waits()) {
      auto outer = pool.submit([&] {
        serial.execute(one);
        line->execute(one);
        return wait(*line);
      });
      BOOST_TEST(resultOf(std::move(outer)) == 1);
    }
  }
  auto ranBehind = pool.submit([&] {
    serial.execute(one);
    const auto awaited = serial.submit(one);
    const auto behind = serial.submit(one);
    awaited.wait();
    return behind.isDone();
  });
  BOOST_TEST(!resultOf(std::move(ranBehind)));
}

BOOST_AUTO_TEST_CASE(every_wait_throws_where_an_in_order_executor_would_deadlock) {
  SingleThreadExecutor single({.onError = [](auto&&...) {}});
  ThreadPoolExecutor pool({.corePoolSize = 2, .onError = [](auto&&...) {}});
  SerialExecutor serial(pool);
  for (ExecutorService* inOrder : std::vector<ExecutorService*>{&single, &serial}) {
    for (const auto& wait : waits()) {
      BOOST_CHECK_EXCEPTION(resultOf(inOrder->submit([&] { return wait(*inOrder); })),
                            std::system_error, [](const std::system_error& error) {
                              return error.code() == std::errc::resource_deadlock_would_occur;
                            });
      inOrder->awaitIdle();
    }
  }
}

int fibonacci(ExecutorService& pool, int n) {
  if (n < 2) {
    return n;
  }
  TaskScope scope(pool);
  auto left = scope.submit(fibonacci, std::ref(pool), n - 1);
  const int right = fibonacci(pool, n - 2);
  return left.get() + right;
}

BOOST_AUTO_TEST_CASE(recursion_finishes_on_small_pools_with_small_queues) {
  for (const WorkQueue queue : {WorkQueue::segmented(32), WorkQueue::lockFree(32),
                                WorkQueue::locked(32), WorkQueue::priority(32)}) {
    for (const int threads : {1, 2}) {
      ThreadPoolExecutor pool({.corePoolSize = threads, .queue = queue});
      BOOST_TEST(resultOf(pool.submit(fibonacci, std::ref(pool), 14)) == 377);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_free_worker_takes_the_task_instead_of_the_waiter) {
  ThreadPoolExecutor pool({.corePoolSize = 2});
  pool.prestartAllCoreThreads();
  pool.awaitIdle();
  auto elsewhere = pool.submit([&] {
    return pool.submit([] { return std::this_thread::get_id(); }).get() !=
           std::this_thread::get_id();
  });
  BOOST_TEST(resultOf(std::move(elsewhere)));
}

BOOST_AUTO_TEST_CASE(a_waiter_runs_a_task_that_is_queued_after_it_has_gone_to_sleep) {
  const auto clock = std::make_shared<ManualClock>();
  Promise<int> promise;
  ThreadPoolExecutor pool({.corePoolSize = 1, .clock = clock});
  auto outer = pool.submit([&] { return promise.getFuture().thenApply(pool, increment).get(); });
  clock->advance(0s);
  promise.setValue(1);
  BOOST_TEST(resultOf(std::move(outer)) == 2);
}

BOOST_AUTO_TEST_CASE(a_wait_with_a_timeout_runs_nothing) {
  const auto clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor pool({.corePoolSize = 1, .clock = clock});
  auto polled = pool.submit([&] { return pool.submit(one).wait_for(0s); });
  BOOST_CHECK(polled.get() == boost::future_status::timeout);
  auto limited = pool.submit([&] { return pool.submit(one).orTimeout(1s).get(); });
  auto bulk = pool.submit([&] { return pool.invokeAny(std::vector{one}, 1s).get(); });
  clock->advance(2s);
  BOOST_CHECK_THROW(resultOf(std::move(limited)), TimedOut);
  BOOST_CHECK_THROW(resultOf(std::move(bulk)), TimedOut);
}

BOOST_AUTO_TEST_CASE(a_waiter_runs_a_delayed_task_only_once_it_is_due) {
  const auto clock = std::make_shared<ManualClock>();
  ScheduledThreadPoolExecutor timers({.corePoolSize = 1, .clock = clock});
  auto outer = timers.submit([&] { return timers.schedule(one, 1s).get(); });
  clock->advance(1s - 1ns);
  BOOST_TEST(!outer.isDone());
  clock->advance(1ns);
  BOOST_TEST(resultOf(std::move(outer)) == 1);
}

/// An outer task that runs an inner one on its own thread, and what each saw of a cancellation.
struct Nested {
  static bool told() {
    return this_task::stopRequested() || boost::this_thread::interruption_requested();
  }

  Nested() {
    outer = pool.submit([this] {
      inner = pool.submit([this] {
        gate.passUninterrupted();
        innerTold = told();
      });
      inner.wait();
      outerTold = told();
      outerInterrupted = boost::this_thread::interruption_requested();
    });
    BOOST_REQUIRE(gate.awaitArrivals(1));
  }

  void cancelAndFinish(const Future<void>& future) {
    BOOST_TEST(future.cancel());
    gate.open();
    outer.awaitStopped();
    BOOST_TEST(!pool.submit(told).get());
  }

  Gate gate;
  bool innerTold = false;
  bool outerTold = false;
  bool outerInterrupted = false;
  Future<void> inner;
  Future<void> outer;
  ThreadPoolExecutor pool{{.corePoolSize = 1}};
};

BOOST_FIXTURE_TEST_CASE(an_interrupt_for_the_outer_task_is_held_until_it_resumes, Nested) {
  cancelAndFinish(outer);
  BOOST_TEST(!innerTold);
  BOOST_TEST(inner.has_value());
  BOOST_TEST(outerInterrupted);
}

BOOST_FIXTURE_TEST_CASE(an_interrupt_for_the_inner_task_ends_with_it, Nested) {
  cancelAndFinish(inner);
  BOOST_TEST(innerTold);
  BOOST_TEST(!outerTold);
  BOOST_TEST(outer.has_value());
}

BOOST_AUTO_TEST_CASE(an_interrupt_that_is_already_pending_is_kept_from_the_inner_task) {
  Gate gate;
  Log<bool> told;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  const auto outer = pool.submit([&] {
    gate.passUninterrupted();
    pool.submit([&] { told.add(Nested::told()); }).awaitStopped();
    told.add(boost::this_thread::interruption_requested());
  });
  BOOST_REQUIRE(gate.awaitArrivals(1));
  outer.cancel();
  gate.open();
  outer.awaitStopped();
  BOOST_TEST(told.entries() == (std::vector{false, true}));
}

BOOST_AUTO_TEST_CASE(hooks_nest) {
  Log<std::string> log;
  ThreadPoolExecutor pool({.corePoolSize = 1,
                           .beforeExecute = [&](const TaskInfo& task) { log.add('<' + task.name); },
                           .afterExecute = [&](const TaskInfo& task,
                                               std::exception_ptr) { log.add(task.name + '>'); }});
  pool.submit({.name = "outer"}, [&] { pool.submit({.name = "inner"}, one).get(); }).get();
  pool.close();
  BOOST_TEST(log.entries() == (std::vector<std::string>{"<outer", "<inner", "inner>", "outer>"}));
}

BOOST_AUTO_TEST_SUITE_END()
