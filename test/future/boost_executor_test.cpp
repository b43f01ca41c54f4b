#include <rota/future/boost_executor.hpp>

#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <thread>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(boost_interplay)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

int readPlusOne(boost::future<int> ready) {
  return ready.get() + 1;
}

BOOST_AUTO_TEST_CASE(boosts_own_waits_and_combinators_take_rotas_futures) {
  ThreadPoolExecutor pool({.corePoolSize = 2});
  auto first = pool.submit(increment, 1);
  auto second = pool.submit(increment, 2);
  boost::wait_for_all(first, second);
  BOOST_TEST((first.is_ready() && second.is_ready()));
  auto both = boost::when_all(std::move(first), pool.submit(Failing{})).get();
  BOOST_TEST(std::get<0>(both).get() == 2);
  BOOST_CHECK_THROW(std::get<1>(both).get(), Fault);
  const boost::shared_future<int> shared = second.share();
  BOOST_TEST(shared.get() + shared.get() == 6);
}

BOOST_AUTO_TEST_CASE(boosts_own_timed_wait_is_woken_by_the_result) {
  Promise<int> promise;
  const boost::future<int> plain = promise.getFuture();
  ThreadPoolExecutor pool({.corePoolSize = 1});
  auto waiter = pool.submit([&] { return plain.wait_for(boost::chrono::hours(1)); });
  BOOST_CHECK(waiter.wait_for(5ms) == boost::future_status::timeout);
  promise.setValue(1);
  BOOST_CHECK(resultOf(std::move(waiter)) == boost::future_status::ready);
}

BOOST_AUTO_TEST_CASE(boosts_own_then_hears_of_values_failures_and_cancellations) {
  std::vector<Promise<int>> promises(3);
  auto sources = futuresOf(promises);
  const TaskHandle third = sources[2].handle();
  auto value = sources[0].then(boost::launch::sync, &readPlusOne);
  auto failure = sources[1].then(boost::launch::sync, &readPlusOne);
  auto cancellation = sources[2].then(boost::launch::async, [](boost::future<int> ready) {
    return ready.has_exception() ? -2 : 0;
  });
  promises[0].setValue(1);
  promises[1].setException(Fault(0));
  third.cancel();
  BOOST_TEST(value.get() == 2);
  BOOST_CHECK_THROW(failure.get(), std::runtime_error);  // Boost's half may slice it.
  BOOST_TEST(cancellation.get() == -2);
}

BOOST_AUTO_TEST_CASE(boosts_async_and_then_run_on_the_pool) {
  const auto where = [](auto&&...) { return std::this_thread::get_id(); };
  ThreadPoolExecutor pool({.corePoolSize = 1});
  auto executor = boostExecutor(pool);
  const std::thread::id worker = pool.submit([&] { return where(); }).get();
  BOOST_TEST(boost::async(executor, [&] { return where(); }).get() == worker);
  BOOST_TEST(readyWith(1).then(executor, [&](boost::future<int>) { return where(); }).get() ==
             worker);
  BOOST_TEST(!executor.closed());
  executor.close();
  BOOST_TEST((executor.closed() && pool.isShutdown()));
}

BOOST_AUTO_TEST_CASE(a_closure_that_is_rejected_or_dropped_leaves_no_future_pending) {
  const auto one = [] { return 1; };
  ThreadPoolExecutor pool({.corePoolSize = 1});
  auto executor = boostExecutor(pool);
  pool.pause();
  auto dropped = boost::async(executor, one);
  pool.shutdownNow();
  auto rejected = boost::async(executor, one);
  Promise<int> promise;
  auto continued = promise.getFuture().then(executor, &readPlusOne);
  promise.setValue(1);
  BOOST_REQUIRE(dropped.is_ready() && rejected.is_ready() && continued.is_ready());
  BOOST_CHECK_THROW(dropped.get(), Cancelled);
  BOOST_CHECK_THROW(rejected.get(), RejectedExecution);
  BOOST_TEST(continued.get() == 2);
}

BOOST_AUTO_TEST_SUITE_END()
