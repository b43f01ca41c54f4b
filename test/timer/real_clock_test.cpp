#include <rota/service/scheduled_thread_pool_executor.hpp>

#include <array>
#include <atomic>
#include <ctime>
#include <thread>

#include <sys/resource.h>

#include "timer/support.hpp"

BOOST_AUTO_TEST_SUITE(real_clock)

using namespace timer_test;
using rota::ScheduledThreadPoolExecutor;
using std::chrono::steady_clock;
using std::chrono::system_clock;

BOOST_AUTO_TEST_CASE(nothing_fires_early_or_waits_behind_a_later_timer) {
  Log<bool> due;
  ScheduledThreadPoolExecutor timers({.corePoolSize = 2});
  timers.schedule(nothing, 1h);
  timers.schedule(nothing, system_clock::now() + 1h);
  timers.schedule(nothing, std::chrono::hours::max());
  for (auto delay = 0us; delay < 20ms; delay += 200us) {
    const auto steady = steady_clock::now() + delay;
    const auto wall = system_clock::now() + delay;
    const Action checkSteady = [&due, steady] { due.add(steady_clock::now() >= steady); };
    timers.schedule(checkSteady, delay);
    timers.schedule(checkSteady, steady);
    timers.schedule(Action([&due, wall] { due.add(system_clock::now() >= wall); }), wall);
  }
  BOOST_TEST(eventually([&] { return due.size() == 300; }));
  BOOST_TEST(std::ranges::count(due.entries(), false) == 0);
}

long timesGoneToSleep() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw;
}

void checkSleepsUntilItsTimer(ScheduledThreadPoolExecutor& timers) {
  auto future = timers.schedule(nothing, 2s);
  const long sleepsBefore = timesGoneToSleep();
  const std::clock_t cpuBefore = std::clock();
  future.get();
  // Polling shows in the first, and spinning in the second. The bounds leave room for a sanitizer's
  // own thread, which wakes ten times a second.
  BOOST_TEST(timesGoneToSleep() - sleepsBefore < 100);
  BOOST_TEST(std::clock() - cpuBefore < CLOCKS_PER_SEC / 4);
}

BOOST_AUTO_TEST_CASE(a_scheduler_with_no_core_threads_sleeps_until_its_timer) {
  ScheduledThreadPoolExecutor timers({.corePoolSize = 0, .keepAlive = 0s});
  checkSleepsUntilItsTimer(timers);
  BOOST_TEST(eventually([&] { return timers.getPoolSize() == 0; }));
}

BOOST_AUTO_TEST_CASE(so_does_one_with_idle_core_threads) {
  ScheduledThreadPoolExecutor timers({.corePoolSize = 2});
  timers.prestartAllCoreThreads();
  checkSleepsUntilItsTimer(timers);
}

BOOST_AUTO_TEST_CASE(one_worker_runs_timers_in_order_whichever_thread_fires_them) {
  Log<int> ran;
  ScheduledThreadPoolExecutor timers({.corePoolSize = 1});
  auto due = steady_clock::now();
  for (int i = 0; i < 300; ++i) {
    due += std::array{0us, 10us, 600us}[static_cast<std::size_t>(i % 3)];
    timers.schedule(Action([&ran, i] { ran.add(i); }), due);
  }
  BOOST_TEST_REQUIRE(eventually([&] { return ran.size() == 300; }));
  BOOST_TEST(std::ranges::is_sorted(ran.entries()));
}

BOOST_AUTO_TEST_CASE(long_tasks_hold_up_no_timer_while_a_worker_is_free) {
  constexpr int workers = 4;
  for (int round = 0; round < 20; ++round) {
    Gate gate;
    ScheduledThreadPoolExecutor timers({.corePoolSize = workers});
    timers.prestartAllCoreThreads();
    for (int i = 0; i < workers; ++i) {
      timers.schedule(Action(gate.task()), 1ms + i * round * 40us);
    }
    const bool allRan = gate.awaitArrivals(workers);
    gate.open();
    BOOST_TEST_REQUIRE(allRan);
  }
}

BOOST_AUTO_TEST_CASE(a_timeout_interrupts_a_run_that_is_blocked_in_boost) {
  Gate never;
  Reports reports;
  ScheduledThreadPoolExecutor timers({.corePoolSize = 1, .onError = reports.handler()});
  auto job = timers.scheduleAtFixedRate(Action(never.task()), 0s, 1s, {.timeout = 5ms});
  job.awaitStopped();
  BOOST_CHECK_THROW(job.get(), rota::TimedOut);
  BOOST_TEST(reports.size() == 1U);
}

BOOST_AUTO_TEST_CASE(runs_never_overlap_and_none_follows_await_stopped) {
  ScheduledThreadPoolExecutor timers({.corePoolSize = 3});
  for (int round = 0; round < 200; ++round) {
    std::atomic<int> started = 0;
    std::atomic<int> ended = 0;
    std::atomic<bool> overlapped = false;
    const Action run = [&] {
      if (started++ != ended) {
        overlapped = true;
      }
      std::this_thread::yield();
      ++ended;
    };
    auto job = round % 2 == 0 ? timers.scheduleAtFixedRate(run, 0s, 1ns)
                              : timers.scheduleWithFixedDelay(run, 0s, 20us);
    BOOST_TEST_REQUIRE(eventually([&] { return started >= round % 5; }));
    job.cancel(round % 3 == 0);
    job.awaitStopped();
    const int runs = started;
    BOOST_TEST_REQUIRE(ended == runs);
    timers.awaitIdle();
    BOOST_TEST_REQUIRE(started == runs);
    BOOST_TEST_REQUIRE(!overlapped);
    BOOST_TEST_REQUIRE(timers.stats().delayed == 0U);
  }
}

/// Schedules timers and jobs, and cancels some, until it is refused or has made enough.
struct Producer {
  void produce(ScheduledThreadPoolExecutor& timers, const std::shared_ptr<int>& capture) {
    try {
      for (std::size_t i = 0; i < runs.size(); ++i) {
        const Action count = [this, i, capture] { ++runs[i]; };
        const std::chrono::microseconds delay(i % 3 * 50);
        futures.push_back(isJob(i)
                              ? timers.scheduleAtFixedRate(count, delay, 100us, {.timeout = 1h})
                              : timers.schedule(count, delay));
        ++accepted;
        if (i % 5 == 4) {
          futures[i - 2].cancel();
        }
      }
    } catch (const rota::RejectedExecution&) {
      return;
    }
  }

  static bool isJob(std::size_t index) { return index % 4 == 0; }

  void checkEachEndedOneWay() const {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (i >= futures.size()) {
        BOOST_REQUIRE(runs[i] == 0);
      } else if (futures[i].isCancelled()) {
        BOOST_REQUIRE(isJob(i) || runs[i] <= 1);
      } else {
        BOOST_REQUIRE(!isJob(i) && futures[i].has_value() && runs[i] == 1);
      }
    }
  }

  std::array<std::atomic<int>, 24> runs{};
  std::atomic<int> accepted = 0;
  std::vector<rota::ScheduledFuture<void>> futures;
};

BOOST_AUTO_TEST_CASE(scheduling_that_races_shutdown_strands_nothing) {
  for (int round = 0; round < 240; ++round) {
    const auto capture = std::make_shared<int>();
    Producer producer;
    ScheduledThreadPoolExecutor timers({.corePoolSize = round % 3, .keepAlive = 0s});
    timers.setExecuteExistingDelayedTasksAfterShutdownPolicy(round % 4 != 3);
    {
      const std::jthread thread([&] { producer.produce(timers, capture); });
      while (producer.accepted < round % 13) {
        std::this_thread::yield();
      }
      if (round % 4 == 0) {
        timers.shutdownNow();
      } else if (round % 4 == 1) {
        timers.close();
      } else {
        timers.shutdown();
      }
    }
    BOOST_TEST_REQUIRE(timers.awaitTermination(patience));
    timers.close();
    producer.checkEachEndedOneWay();
    BOOST_TEST_REQUIRE(capture.use_count() == 1);
    BOOST_TEST_REQUIRE(timers.jobs().empty());
  }
}

BOOST_AUTO_TEST_SUITE_END()
