#include <rota/service/serial_executor.hpp>

#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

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
