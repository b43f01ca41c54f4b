// What counts as the start of a worker, and as its end.

#include <rota/service/scheduled_thread_pool_executor.hpp>

#include <atomic>
#include <memory>

#include "pool/support.hpp"
#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(worker_life)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

/// A task that leaves its thread a `thread_local` whose destructor waits at `gate`.
Task lingeringAt(Gate& gate) {
  return [&gate] {
    thread_local const auto last = onDestruction([&gate] { gate.passUninterrupted(); });
  };
}

void expectTerminationOnlyAfter(Gate& gate, ExecutorService& pool) {
  BOOST_TEST(gate.awaitArrivals(1));
  BOOST_TEST(!pool.isTerminated());
  BOOST_TEST(!pool.awaitTermination(1ms));
  gate.open();
  BOOST_TEST(pool.awaitTermination(patience));
  BOOST_TEST(pool.isTerminated());
}

BOOST_AUTO_TEST_CASE(termination_waits_for_the_destructors_of_thread_locals) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  SingleThreadExecutor single;
  ScheduledThreadPoolExecutor timers({.corePoolSize = 1});
  for (ExecutorService* executor : std::vector<ExecutorService*>{&pool, &single, &timers}) {
    Gate gate;
    executor->execute(lingeringAt(gate));
    executor->shutdown();
    expectTerminationOnlyAfter(gate, *executor);
    executor->close();
  }
}

BOOST_AUTO_TEST_CASE(termination_waits_for_a_worker_that_had_expired_before) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 0, .keepAlive = 1us});
  pool.execute(lingeringAt(gate));
  BOOST_TEST(gate.awaitArrivals(1));
  pool.shutdown();
  expectTerminationOnlyAfter(gate, pool);
}

BOOST_AUTO_TEST_CASE(a_thread_that_ends_without_calling_the_body_is_a_failed_start) {
  const std::vector<ThreadFactory> factories{
      [](const std::function<void()>&) { return boost::thread(nothing); },
      [](std::function<void()> body) { return boost::thread([unused = std::move(body)] {}); }};
  for (const ThreadFactory& factory : factories) {
    std::atomic<int> runs{0};
    const auto count = [&runs] { ++runs; };
    ThreadPoolExecutor pool({.corePoolSize = 1, .threadFactory = factory});
    BOOST_CHECK(refusalOf([&] { pool.execute(count); }) == Reason::noThread);
    BOOST_TEST(pool.stats().threadStartFailures >= 1U);
    BOOST_TEST(pool.getPoolSize() == 0U);

    pool.setThreadFactory(makeThreadFactory());
    pool.execute(count);
    pool.close();
    BOOST_TEST(runs == 1);
  }
}

BOOST_AUTO_TEST_SUITE_END()
