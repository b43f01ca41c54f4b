// A task that is on its way into the queue while the pool changes still gets the thread that it is
// entitled to. In each round the other thread is kept busy, so nobody else can run the task.

#include <rota/service/scheduled_thread_pool_executor.hpp>
#include <rota/service/serial_executor.hpp>
#include <rota/service/thread_pool_executor.hpp>
#include <rota/testing.hpp>

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include "pool/support.hpp"

BOOST_AUTO_TEST_SUITE(staffing_races)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

constexpr int rounds = 150;

/// Whether the task that `send` makes is run while one worker of `pool` is held.
bool runsBesideABusyWorker(ExecutorService& pool, const std::function<Future<void>()>& send) {
  Gate gate;
  occupy(pool, gate);
  const bool ran = send().wait_for(patience) == boost::future_status::ready;
  gate.open();
  pool.close();
  return ran;
}

Future<void> submitDuring(ExecutorService& pool, const std::function<void()>& change) {
  const std::jthread changer(change);
  detail::chaos();
  return pool.submit(nothing);
}

BOOST_AUTO_TEST_CASE(a_due_task_gets_a_thread_though_the_one_started_for_it_expires) {
  const Storm storm;
  Gate gate;
  const auto clock = std::make_shared<ManualClock>();
  ScheduledThreadPoolExecutor pool(ScheduledOptions{
      .corePoolSize = 2, .keepAlive = 1ns, .allowCoreThreadTimeOut = true, .clock = clock});
  occupy(pool, gate);
  bool ran = true;
  for (int round = 0; round < 4 * rounds && ran; ++round) {
    const auto due = pool.schedule(nothing, 1h);
    // Time never stands still, so each idle worker expires as soon as it sleeps.
    const auto tickUntil = [&clock](const auto& holds) {
      return eventually([&] {
        clock->jump(1ns);
        return holds();
      });
    };
    ran = tickUntil([&pool] { return pool.getPoolSize() == 1; });
    clock->jump(1h);
    ran = ran && tickUntil([&due] { return due.is_ready(); });
  }
  gate.open();
  BOOST_TEST(ran);
}

BOOST_AUTO_TEST_CASE(a_task_that_falls_due_after_shutdown_gets_a_thread) {
  const auto clock = std::make_shared<ManualClock>();
  ScheduledThreadPoolExecutor pool(ScheduledOptions{
      .corePoolSize = 2, .keepAlive = 1s, .allowCoreThreadTimeOut = true, .clock = clock});
  const Future<void> busy = pool.submit([] { this_task::sleepFor(2h); });
  const auto due = pool.schedule(nothing, 1h);
  pool.shutdown();
  clock->advance(1min);
  BOOST_TEST(pool.getPoolSize() == 1U);
  clock->advance(1h);
  BOOST_TEST(due.is_ready());
  busy.cancel();
}

BOOST_AUTO_TEST_CASE(a_serial_executor_that_drains_after_shutdown_starts_no_threads) {
  const Storm storm;
  Gate gate;
  std::atomic<int> started = 0;
  ThreadPoolExecutor pool({.corePoolSize = 2, .onThreadStart = [&started] { ++started; }});
  SerialExecutor serial(pool);
  occupy(serial, gate);
  for (int round = 0; round < rounds; ++round) {
    serial.execute(nothing);
  }
  pool.shutdown();
  gate.open();
  BOOST_REQUIRE(eventually([&pool] {
    pool.shutdown();  // It changes nothing now, so it is no reason for a thread.
    return pool.isTerminated();
  }));
  BOOST_TEST(pool.getCompletedTaskCount() == rounds + 1U);
  BOOST_TEST(started == 1);
}

BOOST_AUTO_TEST_CASE(a_purge_hides_no_task_from_a_resize) {
  const Storm storm;
  for (int round = 0; round < rounds; ++round) {
    ThreadPoolExecutor pool({.corePoolSize = 1});
    BOOST_REQUIRE(runsBesideABusyWorker(pool, [&pool] {
      Future<void> live = pool.submit(nothing);
      pool.submit(nothing).cancel();
      const std::jthread purger([&pool] { pool.purge(); });
      detail::chaos();
      pool.resize(2, 2);
      return live;
    }));
  }
}

BOOST_AUTO_TEST_CASE(a_task_that_races_the_end_of_a_pause_gets_a_thread) {
  const Storm storm;
  for (int round = 0; round < rounds; ++round) {
    ThreadPoolExecutor pool(
        {.corePoolSize = 1, .maximumPoolSize = 2, .growth = Growth::beforeQueueing});
    BOOST_REQUIRE(runsBesideABusyWorker(pool, [&pool] {
      pool.pause();
      return submitDuring(pool, [&pool] { pool.resume(); });
    }));
  }
}

BOOST_AUTO_TEST_CASE(a_task_that_races_a_resize_gets_one_of_the_new_threads) {
  const Storm storm;
  for (const Growth growth : {Growth::whenQueueFull, Growth::beforeQueueing}) {
    for (int round = 0; round < rounds; ++round) {
      ThreadPoolExecutor pool({.corePoolSize = 1, .growth = growth});
      BOOST_REQUIRE(runsBesideABusyWorker(
          pool, [&pool] { return submitDuring(pool, [&pool] { pool.resize(2, 2); }); }));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
