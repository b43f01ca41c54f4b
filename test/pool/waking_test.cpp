#include <rota/service/thread_pool_executor.hpp>

#include <rota/testing.hpp>

#include <atomic>
#include <thread>

#include "pool/lookout.hpp"
#include "pool/support.hpp"
#include "support/scale.hpp"

BOOST_AUTO_TEST_SUITE(waking)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

BOOST_AUTO_TEST_CASE(a_pool_made_used_once_and_destroyed_always_ends) {
  constexpr int pools = scaled(2'000, 400);
  int ran = 0;
  onEachQueueAndHandoff(WorkQueue::unbounded, [&](WorkQueue queue) {
    for (int round = 0; round < pools; ++round) {
      ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
      if (round % 2 == 0) {
        pool.prestartCoreThread();
      }
      pool.execute([&ran] { ++ran; });
    }
  });
  BOOST_TEST(ran == 5 * pools);
}

BOOST_AUTO_TEST_CASE(a_task_that_comes_as_the_last_worker_expires_still_runs) {
  const Storm storm;
  onEachQueueAndHandoff(WorkQueue::unbounded, [](WorkQueue queue) {
    const auto clock = std::make_shared<ManualClock>();
    ThreadPoolExecutor pool({.corePoolSize = 0,
                             .maximumPoolSize = 1,
                             .keepAlive = 1ms,
                             .queue = queue,
                             .clock = clock});
    for (int round = 0; round < 150; ++round) {
      clock->jump(1ms);
      detail::chaos();
      BOOST_REQUIRE(pool.submit(nothing).wait_for(patience) == boost::future_status::ready);
      clock->advance(0s);
    }
  });
}

BOOST_AUTO_TEST_CASE(a_burst_wakes_every_sleeper) {
  onEachQueueAndHandoff(WorkQueue::unbounded, [](WorkQueue queue) {
    Gate gate;
    ThreadPoolExecutor pool({.corePoolSize = 6, .queue = queue});
    pool.prestartAllCoreThreads();
    pool.awaitIdle();
    for (int i = 0; i < 6; ++i) {
      pool.execute(gate.task());
    }
    BOOST_TEST(gate.awaitArrivals(6));
    gate.open();
  });
}

BOOST_AUTO_TEST_CASE(a_burst_at_the_end_of_a_stream_gets_every_worker) {
  const Storm storm;  // In which a worker keeps watch over a slow stream too.
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    ThreadPoolExecutor pool({.corePoolSize = 3, .queue = queue});
    for (int round = 0; round < 60; ++round) {
      Gate gate;
      for (int i = 0; i < round; ++i) {
        pool.execute(nothing);
      }
      for (int i = 0; i < 3; ++i) {
        pool.execute(gate.task());
      }
      const bool allCame = gate.awaitArrivals(3);
      gate.open();
      pool.awaitIdle();
      BOOST_REQUIRE(allCame);
    }
  });
}

BOOST_AUTO_TEST_CASE(a_watch_that_ends_leaves_an_idle_pool_idle) {
  const Storm storm;
  ThreadPoolExecutor pool({.corePoolSize = 2});
  for (int round = 0; round < 100; ++round) {
    pool.execute(nothing);
    pool.execute(nothing);
    pool.awaitIdle();
    for (int look = 0; look < 20; ++look) {
      detail::chaos();
      BOOST_REQUIRE(pool.awaitIdle(0s));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_worker_keeps_watch_only_while_the_others_keep_up_with_a_stream) {
  detail::Lookout lookout;
  TimePoint now(1h);
  std::uint64_t completed = 0;
  const auto afterOneWatch = [&](std::uint64_t done, std::size_t backlog) {
    return lookout.othersKeepUp(now += detail::Lookout::watch, completed += done, backlog);
  };
  BOOST_TEST(!afterOneWatch(1'000, 0));  // It has nothing to compare with yet.
  BOOST_TEST(afterOneWatch(1'000, 0));
  BOOST_TEST(afterOneWatch(1'000, 900));
  BOOST_TEST(!afterOneWatch(1'000, 1'100));
  BOOST_TEST(!afterOneWatch(200, 0));
  BOOST_TEST(!afterOneWatch(0, 1));
}

BOOST_AUTO_TEST_CASE(the_most_recently_idle_worker_wakes_first) {
  onEachQueueAndHandoff(WorkQueue::unbounded, [](WorkQueue queue) {
    const auto clock = std::make_shared<ManualClock>();
    std::thread::id lastToFinish;
    ThreadPoolExecutor pool({.corePoolSize = 3, .queue = queue, .clock = clock});
    pool.execute([] { this_task::sleepFor(1s); });
    pool.execute([&lastToFinish] {
      this_task::sleepFor(3s);
      lastToFinish = std::this_thread::get_id();
    });
    pool.execute([] { this_task::sleepFor(2s); });
    clock->advance(3s);
    for (int i = 0; i < 10; ++i) {
      BOOST_TEST(pool.submit([] { return std::this_thread::get_id(); }).get() == lastToFinish);
      pool.awaitIdle();
    }
  });
}

BOOST_AUTO_TEST_CASE(await_idle_wakes_when_a_cancellation_races_the_worker) {
  const Storm storm;
  onEachQueue(4, [](WorkQueue queue) {
    ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
    pool.prestartCoreThread();
    for (int round = 0; round < 150; ++round) {
      pool.pause();
      const TaskHandle task = pool.submit(nothing).handle();
      const std::jthread canceller([&task] { task.cancel(); });
      detail::chaos();
      pool.resume();
      const auto start = std::chrono::steady_clock::now();
      BOOST_REQUIRE(pool.awaitIdle(patience));
      // A wait that nobody ends looks once more at its deadline, and would succeed then.
      BOOST_REQUIRE(std::chrono::steady_clock::now() - start < patience);
    }
  });
}

BOOST_AUTO_TEST_CASE(a_cancellation_that_races_the_start_wakes_the_task_or_skips_it) {
  const Storm storm;
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  bool through = true;
  for (int round = 0; round < 1'000 && through; ++round) {
    const Future<void> task = pool.submit(gate.task());
    for (int delay = 0; delay < round % 8; ++delay) {
      detail::chaos();
    }
    task.cancel();
    through = pool.submit(nothing).wait_for(patience) == boost::future_status::ready;
  }
  gate.open();
  BOOST_TEST(through);
}

BOOST_AUTO_TEST_CASE(a_blocked_producer_sees_the_first_worker_fall_idle) {
  const Storm storm;
  ThreadPoolExecutor producers({.corePoolSize = 2});
  for (int round = 0; round < 200; ++round) {
    ThreadPoolExecutor pool({.corePoolSize = 0,
                             .maximumPoolSize = 1,
                             .queue = WorkQueue::handoff(),
                             .rejection = RejectionPolicy::block()});
    producers.execute([&pool] { pool.execute(nothing); });
    producers.execute([&pool] { pool.execute(nothing); });
    const bool through = producers.awaitIdle(patience);
    pool.close();
    producers.awaitIdle();
    BOOST_REQUIRE(through);
    BOOST_TEST(pool.getCompletedTaskCount() == 2U);
  }
}

BOOST_AUTO_TEST_SUITE_END()
