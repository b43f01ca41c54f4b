// A task that nobody cancelled, and that ends because something it waited for was, is not lost.

#include <rota/future/future.hpp>

#include <rota/service/task_scope.hpp>
#include <rota/service/thread_pool_executor.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(broken_off)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

using Call = std::function<int()>;

int readCancelled() {
  Promise<int> promise;
  Future<int> child = promise.getFuture();
  child.cancel();
  return child.get();
}

int sleepLong() {
  this_task::sleepFor(1h);
  return 0;
}

struct Rig {
  std::size_t reportsByTheEnd() {
    pool.close();
    return reports.size();
  }

  Reports reports;
  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor pool{{.corePoolSize = 1, .clock = clock, .onError = reports.handler()}};
};

BOOST_FIXTURE_TEST_CASE(its_future_is_cancelled_and_reported_if_it_dies_unread, Rig) {
  {
    const auto parent = pool.submit({.name = "parent"}, Call(readCancelled));
    pool.awaitIdle();
    BOOST_TEST(parent.isCancelled());
    BOOST_TEST(reports.size() == 0U);
  }
  BOOST_REQUIRE(reportsByTheEnd() == 1U);
  BOOST_TEST(holds<Cancelled>(reports.entries()[0].error));
  BOOST_TEST(reports.entries()[0].task.name == "parent");
}

BOOST_FIXTURE_TEST_CASE(it_is_reported_if_its_future_was_dropped_beforehand, Rig) {
  pool.pause();
  pool.submit(Call(readCancelled));
  BOOST_TEST(reportsByTheEnd() == 1U);
}

BOOST_FIXTURE_TEST_CASE(it_is_reported_once_from_the_end_of_a_chain_that_it_passes_through, Rig) {
  static_cast<void>(pool.submit(Call(readCancelled))
                        .thenApply(increment)
                        .exceptionally([](const std::exception_ptr&) { return 0; }));
  BOOST_TEST(reportsByTheEnd() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_step_and_a_task_of_a_scope_are_reported_too, Rig) {
  static_cast<void>(readyWith(0).thenApply(pool, [](int) { return readCancelled(); }));
  TaskScope scope(pool);
  scope.submit(Call(readCancelled));
  scope.close();
  BOOST_TEST(reportsByTheEnd() == 2U);
}

BOOST_FIXTURE_TEST_CASE(it_is_not_reported_once_it_has_been_read, Rig) {
  BOOST_CHECK_THROW(pool.submit(Call(readCancelled)).get(), Cancelled);
  BOOST_TEST(reportsByTheEnd() == 0U);
}

BOOST_FIXTURE_TEST_CASE(a_task_that_was_itself_stopped_is_not_reported, Rig) {
  TaskScope scope(pool);
  const std::vector<std::function<void(const TaskHandle&)>> stops{
      [](const TaskHandle& task) { task.cancel(); },
      [&](const TaskHandle&) { scope.shutdownNow(); }};
  for (const auto& stop : stops) {
    const TaskHandle task = scope.submit(Call(sleepLong)).handle();
    clock->advance(0s);
    stop(task);
    task.awaitStopped();
  }
  pool.submit(Call(sleepLong));
  clock->advance(0s);
  pool.shutdownNow();
  BOOST_TEST(reportsByTheEnd() == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
