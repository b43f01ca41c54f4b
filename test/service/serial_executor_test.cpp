#include <rota/service/serial_executor.hpp>

#include <rota/service/task_scope.hpp>
#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <array>
#include <functional>
#include <memory>
#include <numeric>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(serial_executors)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

BOOST_AUTO_TEST_CASE(tasks_run_one_at_a_time_and_in_order_whatever_they_throw) {
  std::vector<int> expected(2000);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<int> seen;
  Reports reports;
  ThreadPoolExecutor pool({.corePoolSize = 4, .onError = reports.handler()});
  {
    SerialExecutor serial(pool);
    serial.execute(Failing{});
    for (const int number : expected) {
      serial.execute([&seen, number] { seen.push_back(number); });
    }
  }
  BOOST_TEST(seen == expected);
  pool.close();
  BOOST_TEST(reports.size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_cancelled_task_holds_its_turn_until_it_has_returned) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 2});
  SerialExecutor serial(pool);
  const auto running = serial.submit([&] { gate.passUninterrupted(); });
  const auto skipped = serial.submit(increment, 1);
  auto next = serial.submit(increment, 2);
  BOOST_REQUIRE(gate.awaitArrivals(1));
  BOOST_TEST((skipped.cancel() && running.cancel()));
  BOOST_CHECK(next.wait_for(20ms) == boost::future_status::timeout);
  gate.open();
  BOOST_TEST(resultOf(std::move(next)) == 3);
}

BOOST_AUTO_TEST_CASE(accepted_tasks_outlast_the_shutdown_of_the_pool) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1, .queue = WorkQueue::handoff()});
  SerialExecutor serial(pool);
  serial.execute(gate.task());
  auto waiting = serial.submit(increment, 1);
  pool.shutdown();
  gate.open();
  BOOST_TEST(resultOf(std::move(waiting)) == 2);
  pool.close();
  BOOST_CHECK_THROW(resultOf(serial.submit(increment, 1)), RejectedExecution);
}

/// With a task of `serial` running, `shutDown` closes something beneath it.
void checkThatTheLineCloses(SerialExecutor& serial, const std::function<void()>& shutDown) {
  Gate gate;
  auto running = serial.submit(gate.task());
  BOOST_REQUIRE(gate.awaitArrivals(1));
  shutDown();

  auto late = serial.submit(increment, 2);
  BOOST_TEST(late.isDone());
  Task refused = [] {};
  BOOST_TEST(!serial.tryExecute(std::move(refused)));
  BOOST_TEST(static_cast<bool>(refused));
  gate.open();
  BOOST_CHECK_THROW(resultOf(std::move(late)), RejectedExecution);
  resultOf(std::move(running));
}

BOOST_AUTO_TEST_CASE(a_busy_line_takes_no_new_task_once_the_pool_is_shut_down) {
  const auto runOutOfTurn = [](Task task, Executor& /*pool*/) { task(); };
  ThreadPoolExecutor pool({.corePoolSize = 1, .rejection = runOutOfTurn});
  SerialExecutor serial(pool);
  checkThatTheLineCloses(serial, [&] { pool.shutdown(); });
}

BOOST_AUTO_TEST_CASE(a_busy_line_sees_a_shutdown_at_any_depth) {
  for (const std::size_t depth : {0U, 1U, 2U}) {
    ThreadPoolExecutor pool({.corePoolSize = 1});
    SerialExecutor outer(pool);
    TaskScope scope(outer);
    SerialExecutor serial(scope);
    const std::array<ExecutorService*, 3> beneath{&scope, &outer, &pool};
    checkThatTheLineCloses(serial, [&] { beneath.at(depth)->shutdown(); });
  }
}

BOOST_AUTO_TEST_CASE(a_task_that_resubmits_itself_cannot_keep_the_pool_from_terminating) {
  Reports reports;
  ThreadPoolExecutor pool({.corePoolSize = 1, .onError = reports.handler()});
  SerialExecutor serial(pool);
  int runs = 0;
  const std::function<void()> again = [&] {
    if (++runs == 3) {
      pool.shutdown();
    }
    if (runs < 100) {
      serial.execute(again);
    }
  };
  serial.execute(again);
  BOOST_REQUIRE(pool.awaitTermination(patience));
  BOOST_TEST(runs == 3);
  BOOST_TEST(reports.size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_line_is_rejected_when_the_scope_beneath_it_terminates) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  TaskScope scope(pool);
  SerialExecutor serial(scope);
  serial.execute(gate.task());
  auto waiting = serial.submit(increment, 1);
  scope.shutdown();
  gate.open();
  BOOST_CHECK_THROW(resultOf(std::move(waiting)), RejectedExecution);
  BOOST_TEST(scope.isTerminated());
}

BOOST_AUTO_TEST_CASE(a_long_line_is_rejected_when_the_pool_stops) {
  ThreadPoolExecutor pool({.corePoolSize = 1, .onError = [](auto&&...) {}});
  SerialExecutor serial(pool);
  pool.pause();
  const auto head = serial.submit(increment, 0);
  Future<int> last;
  for (int i = 0; i < 20'000; ++i) {
    last = serial.submit(increment, 0);
  }
  pool.shutdownNow();
  BOOST_TEST(head.isCancelled());
  BOOST_CHECK_THROW(resultOf(std::move(last)), RejectedExecution);
}

BOOST_AUTO_TEST_CASE(shutdown_now_returns_the_line_and_cancels_the_running_task) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  SerialExecutor serial(pool);
  const auto running = serial.submit(gate.task());
  auto kept = serial.submit(increment, 1);
  const auto dropped = serial.submit(increment, 2);
  BOOST_REQUIRE(gate.awaitArrivals(1));
  std::vector<Task> unrun = serial.shutdownNow();
  BOOST_TEST(running.isCancelled());
  BOOST_TEST(serial.awaitTermination(patience));
  BOOST_REQUIRE(unrun.size() == 2U);
  unrun.front()();
  unrun.clear();
  BOOST_TEST(resultOf(std::move(kept)) == 2);
  BOOST_TEST(dropped.isCancelled());
  BOOST_TEST(!pool.isShutdown());
}

BOOST_AUTO_TEST_CASE(a_task_may_destroy_its_own_serial_executor) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  pool.pause();
  auto serial = std::make_unique<SerialExecutor>(pool);
  serial->execute([&] { serial.reset(); });
  auto next = serial->submit(increment, 1);
  pool.resume();
  BOOST_TEST(resultOf(std::move(next)) == 2);
}

BOOST_AUTO_TEST_SUITE_END()
