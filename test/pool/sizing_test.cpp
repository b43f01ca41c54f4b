#include <rota/service/thread_pool_executor.hpp>

#include <rota/service/executors.hpp>
#include <rota/testing.hpp>

#include <atomic>
#include <stdexcept>

#include "pool/support.hpp"

BOOST_AUTO_TEST_SUITE(sizing)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

void send(Executor& pool, Gate& gate, int count) {
  for (int i = 0; i < count; ++i) {
    pool.execute(gate.task());
  }
}

/// Makes `successes` threads, and then fails.
ThreadFactory failingAfter(int successes) {
  return [left = std::make_shared<std::atomic<int>>(successes)](std::function<void()> body) {
    if (--*left < 0) {
      throw std::runtime_error("out of threads");
    }
    return boost::thread(std::move(body));
  };
}

BOOST_AUTO_TEST_CASE(grows_past_core_only_when_the_queue_is_full) {
  onEachQueue(2, [](WorkQueue queue) {
    Gate gate;
    ThreadPoolExecutor pool({.corePoolSize = 2, .maximumPoolSize = 3, .queue = queue});
    for (const std::size_t threads : {1U, 2U, 2U, 2U, 3U}) {
      pool.execute(gate.task());
      BOOST_TEST(pool.getPoolSize() == threads);
    }
    BOOST_CHECK(refusalOf([&] { pool.execute(nothing); }) == Reason::saturated);
    BOOST_TEST(pool.getTaskCount() == 5U);
    gate.open();
    pool.close();
    BOOST_TEST(pool.getCompletedTaskCount() == 5U);
    BOOST_TEST(pool.getLargestPoolSize() == 3U);
  });
}

BOOST_AUTO_TEST_CASE(growth_before_queueing_lets_four_tasks_meet) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    Gate gate;
    ThreadPoolExecutor pool({.corePoolSize = 1,
                             .maximumPoolSize = 4,
                             .queue = queue,
                             .growth = Growth::beforeQueueing});
    for (int i = 0; i < 3; ++i) {
      pool.execute(nothing);
      pool.awaitIdle();
    }
    BOOST_TEST(pool.getPoolSize() == 1U);
    send(pool, gate, 5);
    BOOST_TEST(gate.awaitArrivals(4));
    BOOST_TEST(pool.getQueue().size() == 1U);
    gate.open();
  });
}

BOOST_AUTO_TEST_CASE(tasks_held_by_a_pause_get_their_threads_when_it_ends) {
  for (const bool byShutdown : {false, true}) {
    Gate gate;
    ThreadPoolExecutor pool(
        {.corePoolSize = 1, .maximumPoolSize = 4, .growth = Growth::beforeQueueing});
    pool.pause();
    send(pool, gate, 4);
    byShutdown ? pool.shutdown() : pool.resume();
    BOOST_TEST(gate.awaitArrivals(4));
    gate.open();
  }
}

BOOST_AUTO_TEST_CASE(resize_works_in_both_directions_and_a_bad_pair_changes_nothing) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    Gate gate;
    ThreadPoolExecutor pool({.corePoolSize = 2, .maximumPoolSize = 4, .queue = queue});
    send(pool, gate, 10);
    pool.resize(8, 16);
    BOOST_TEST(gate.awaitArrivals(8));
    pool.resize(1, 1);
    BOOST_TEST(pool.getPoolSize() == 8U);
    gate.open();
    pool.awaitIdle();
    BOOST_TEST(pool.getPoolSize() == 1U);
    BOOST_TEST(pool.getCompletedTaskCount() == 10U);
    BOOST_CHECK_THROW(pool.resize(3, 2), std::invalid_argument);
    BOOST_CHECK_THROW(pool.resize(0, -2), std::invalid_argument);
    BOOST_TEST(pool.getCorePoolSize() == 1U);
    BOOST_TEST(pool.getMaximumPoolSize() == 1U);
  });
}

BOOST_AUTO_TEST_CASE(prestart_starts_only_the_missing_core_threads) {
  ThreadPoolExecutor pool({.corePoolSize = 3, .maximumPoolSize = 5});
  BOOST_TEST(pool.getPoolSize() == 0U);
  BOOST_TEST(pool.prestartCoreThread());
  BOOST_TEST(pool.prestartAllCoreThreads() == 2U);
  BOOST_TEST(!pool.prestartCoreThread());
  BOOST_TEST(pool.getActiveCount() == 0U);
}

BOOST_AUTO_TEST_CASE(threads_leave_exactly_at_their_keep_alive) {
  onEachQueueAndHandoff(1, [](WorkQueue queue) {
    const auto clock = std::make_shared<ManualClock>();
    Gate gate;
    ThreadPoolExecutor pool({.corePoolSize = 1,
                             .maximumPoolSize = 3,
                             .keepAlive = 10s,
                             .queue = queue,
                             .clock = clock});
    const auto threadsAfter = [&](Duration time) {
      clock->advance(time);
      return pool.getPoolSize();
    };
    send(pool, gate, 3 + static_cast<int>(queue.capacity()));
    gate.open();
    BOOST_TEST(threadsAfter(10s - 1ns) == 3U);
    BOOST_TEST(threadsAfter(1ns) == 1U);
    BOOST_TEST(threadsAfter(24h) == 1U);
    pool.allowCoreThreadTimeOut(true);
    BOOST_TEST(threadsAfter(9s) == 1U);
    pool.setKeepAliveTime(100ms);
    BOOST_TEST(threadsAfter(100ms) == 0U);
    BOOST_TEST(pool.submit([] { return 7; }).get() == 7);
  });
}

BOOST_AUTO_TEST_CASE(a_trickle_of_tasks_keeps_only_one_thread_alive) {
  const auto clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor pool({.corePoolSize = 4, .keepAlive = 10s, .clock = clock});
  pool.prestartAllCoreThreads();
  pool.setCorePoolSize(0);
  for (int second = 0; second < 12; ++second) {
    clock->advance(1s);
    pool.execute(nothing);
  }
  BOOST_TEST(pool.getPoolSize() == 1U);
}

BOOST_AUTO_TEST_CASE(one_surviving_thread_runs_everything) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    ThreadPoolExecutor pool({.corePoolSize = 4, .queue = queue, .threadFactory = failingAfter(1)});
    for (int i = 0; i < 20; ++i) {
      pool.execute(nothing);
    }
    pool.close();
    BOOST_TEST(pool.getCompletedTaskCount() == 20U);
    BOOST_TEST(pool.getLargestPoolSize() == 1U);
    BOOST_TEST(pool.stats().threadStartFailures > 0U);
  });
}

BOOST_AUTO_TEST_CASE(with_no_thread_a_task_is_rejected_and_never_runs) {
  onEachQueueAndHandoff(WorkQueue::unbounded, [](WorkQueue queue) {
    bool ran = false;
    ThreadPoolExecutor pool({.corePoolSize = 2, .queue = queue, .threadFactory = failingAfter(0)});
    BOOST_CHECK_EXCEPTION(pool.submit([&ran] { ran = true; }), RejectedExecution,
                          [](const RejectedExecution& error) {
                            return error.reason() == Reason::noThread &&
                                   std::string(error.what()).ends_with("(out of threads)");
                          });
    pool.setThreadFactory([](const std::function<void()>&) { return boost::thread(); });
    BOOST_CHECK(refusalOf([&] { pool.execute([&ran] { ran = true; }); }) == Reason::noThread);
    BOOST_TEST(!pool.prestartCoreThread());
    pool.setThreadFactory(makeThreadFactory());
    pool.execute(nothing);
    pool.close();
    BOOST_TEST(!ran);
    BOOST_TEST(pool.getCompletedTaskCount() == 1U);
  });
}

BOOST_AUTO_TEST_CASE(a_fixed_pool_keeps_its_threads_and_queues_the_rest) {
  Gate gate;
  ThreadPoolExecutor pool = Executors::newFixedThreadPool(2);
  send(pool, gate, 5);
  BOOST_TEST(pool.getPoolSize() == 2U);
  BOOST_TEST(pool.getQueue().size() == 3U);
  gate.open();
}

BOOST_AUTO_TEST_CASE(a_cached_pool_grows_for_each_task_and_reuses_idle_threads) {
  Gate first;
  Gate second;
  ThreadPoolExecutor pool = Executors::newCachedThreadPool();
  send(pool, first, 5);
  BOOST_TEST(first.awaitArrivals(5));
  first.open();
  pool.awaitIdle();
  send(pool, second, 5);
  BOOST_TEST(pool.getActiveCount() == 5U);
  BOOST_TEST(pool.getLargestPoolSize() == 5U);
  BOOST_TEST(pool.getKeepAliveTime() == 60s);
  second.open();
}

BOOST_AUTO_TEST_CASE(a_single_thread_executor_runs_tasks_in_order) {
  std::vector<int> order;
  SingleThreadExecutor single = Executors::newSingleThreadExecutor();
  for (int i = 0; i < 1'000; ++i) {
    single.execute([&order, i] { order.push_back(i); });
  }
  single.close();
  BOOST_TEST(order.size() == 1'000U);
  BOOST_TEST(std::ranges::is_sorted(order));
}

BOOST_AUTO_TEST_SUITE_END()
