#include <rota/service/scheduled_executor_service.hpp>

#include <rota/service/executors.hpp>

#include <algorithm>
#include <limits>
#include <random>
#include <string_view>

#include "timer/support.hpp"

BOOST_FIXTURE_TEST_SUITE(delays, timer_test::Rig)

using namespace timer_test;

BOOST_AUTO_TEST_CASE(a_task_runs_at_its_deadline_and_not_a_nanosecond_before) {
  rota::ScheduledFuture<std::unique_ptr<int>> future = timers.schedule(
      [value = std::make_unique<int>(7)]() mutable { return std::move(value); }, 1s);
  clock->advance(1s - 1ns);
  BOOST_TEST(!future.isDone());
  BOOST_TEST(future.getDelay().count() == 1);
  clock->advance(1ns);
  BOOST_TEST_REQUIRE(future.isDone());
  clock->advance(5ns);
  BOOST_TEST(future.getDelay().count() == -5);
  BOOST_TEST(*future.get() == 7);
}

BOOST_AUTO_TEST_CASE(an_exception_reaches_the_future_or_else_on_error) {
  auto kept = timers.schedule(failing, 1s);
  timers.schedule(failing, 1s);
  clock->advance(1s);
  BOOST_CHECK_THROW(kept.get(), Broken);
  BOOST_TEST_REQUIRE(reports.size() == 1U);
  BOOST_TEST(holds<Broken>(reports.entries()[0].error));
}

BOOST_AUTO_TEST_CASE(a_sooner_timer_overtakes_the_one_being_slept_for) {
  timers.schedule(noting("hour@"), 1h);
  clock->advance(0s);
  timers.schedule(noting("soon@"), 20ms);
  clock->advance(1h);
  BOOST_TEST(diary() == "soon@20 hour@3600000");
}

BOOST_AUTO_TEST_CASE(any_duration_will_do_and_a_fraction_is_rounded_up) {
  timers.schedule(noting(), std::chrono::duration<double>(0.25));
  timers.schedule(noting(), std::chrono::duration<unsigned char, std::deci>(3));
  const auto tiny = timers.schedule(nothing, std::chrono::duration<long, std::pico>(1));
  BOOST_TEST(tiny.getDelay().count() == 1);
  clock->advance(1s);
  BOOST_TEST(diary() == "250 300");
}

BOOST_AUTO_TEST_CASE(the_longest_delays_never_fire_and_hold_up_no_other) {
  clock->advance(1ms);
  timers.schedule(noting("delay"), std::chrono::hours::max());
  timers.schedule(noting("infinity"),
                  std::chrono::duration<double>(std::numeric_limits<double>::infinity()));
  timers.schedule(noting("steady"), std::chrono::steady_clock::time_point::max());
  timers.schedule(noting("wall"), std::chrono::sys_days::max());
  timers.scheduleAtFixedRate(noting("rate@"), 1ms, std::chrono::hours::max());
  timers.scheduleWithFixedDelay(noting("pause@"), 2ms, std::chrono::hours::max());
  timers.schedule(noting("short@"), 10ms);
  clock->advance(std::chrono::hours::max());
  BOOST_TEST(diary() == "rate@2 pause@3 short@11");
  BOOST_TEST(timers.stats().delayed == 6U);
}

BOOST_AUTO_TEST_CASE(a_deadline_in_the_past_means_now) {
  clock->advance(5ms);
  timers.schedule(noting(), -1s);
  timers.schedule(noting(), std::chrono::hours::min());
  timers.schedule(noting(), std::chrono::steady_clock::time_point::min());
  timers.schedule(noting(), std::chrono::sys_days::min());
  clock->advance(0s);
  BOOST_TEST(diary() == "5 5 5 5");
}

BOOST_AUTO_TEST_CASE(a_bad_argument_is_refused_and_schedules_nothing) {
  const std::chrono::duration<double> nan(std::numeric_limits<double>::quiet_NaN());
  BOOST_CHECK_THROW(timers.schedule(nothing, nan), std::invalid_argument);
  BOOST_CHECK_THROW(timers.schedule(Action(), 1s), std::invalid_argument);
  BOOST_TEST(timers.getTaskCount() == 0U);
  BOOST_CHECK_THROW(static_cast<void>(rota::ScheduledFuture<void>().getDelay()),
                    boost::future_uninitialized);
}

BOOST_AUTO_TEST_CASE(only_a_system_time_point_follows_the_wall_clock) {
  timers.schedule(noting("delay@"), 10s);
  timers.schedule(noting("steady@"), clock->now() + 11s);
  timers.schedule(noting("passed@"), newYear + 5s);
  timers.schedule(noting("later@"), newYear + 9s);
  clock->advance(1s);
  clock->setWallTime(newYear + 6s);
  clock->advance(1s);
  clock->setWallTime(newYear - 11s);
  clock->advance(1min);
  BOOST_TEST(diary() == "passed@1000 delay@10000 steady@11000 later@22000");
}

BOOST_AUTO_TEST_CASE(equal_deadlines_start_in_submission_order_and_no_queue_refuses_them) {
  using rota::WorkQueue;
  for (const WorkQueue& queue : {WorkQueue(), WorkQueue::lockFree(2), WorkQueue::locked(2),
                                 WorkQueue::priority(2), WorkQueue::handoff()}) {
    Log<int> order;
    std::vector<int> expected;
    restart({.corePoolSize = 1, .queue = queue});
    timers.schedule(taking(2s), 1s);  // They all fall due while the one worker is busy.
    for (int i = 0; i < 50; ++i) {
      const Action record = [&order, i] { order.add(i); };
      i % 3 == 0 ? timers.schedule(record, clock->wallTime() + 2s) : timers.schedule(record, 2s);
      expected.push_back(i);
    }
    clock->advance(3s);
    BOOST_TEST(order.entries() == expected, boost::test_tools::per_element());
    BOOST_TEST(timers.stats().rejected == 0U);
  }
}

BOOST_AUTO_TEST_CASE(a_task_with_no_delay_runs_before_one_submitted_after_it) {
  Log<int> order;
  for (int i = 0; i < 200; i += 2) {
    timers.schedule(Action([&order, i] { order.add(i); }), 0s);
    timers.execute([&order, i] { order.add(i + 1); });
  }
  clock->advance(0s);
  BOOST_TEST(order.size() == 200U);
  BOOST_TEST(std::ranges::is_sorted(order.entries()));
}

BOOST_AUTO_TEST_CASE(a_task_with_no_delay_does_not_overtake_one_that_fell_due_before) {
  Log<int> order;
  for (int i = 0; i < 200; i += 2) {
    timers.schedule(Action([&order, i] { order.add(i); }), 1s);
    clock->jump(1s);
    timers.schedule(Action([&order, i] { order.add(i + 1); }), 0s);
  }
  clock->advance(0s);
  BOOST_TEST(order.size() == 200U);
  BOOST_TEST(std::ranges::is_sorted(order.entries()));
}

BOOST_AUTO_TEST_CASE(await_idle_waits_for_what_is_due_and_for_nothing_else) {
  timers.schedule(noting("never"), 24h);
  for (std::size_t round = 1; round <= 100; ++round) {
    timers.schedule(noting(), 1s);
    clock->jump(1s);
    timers.awaitIdle();
    BOOST_TEST_REQUIRE(entries.size() == round);
  }
}

BOOST_AUTO_TEST_CASE(discard_oldest_spares_a_timer_that_has_fallen_due) {
  restart({.corePoolSize = 1,
           .queue = rota::WorkQueue::locked(1),
           .rejection = rota::RejectionPolicy::discardOldest()});
  timers.schedule(taking(5s), 0s);
  timers.schedule(noting("timer@"), 1s);
  clock->advance(2s);
  timers.execute(noting("extra@"));
  clock->advance(3s);
  BOOST_TEST(diary() == "timer@5000");
}

BOOST_AUTO_TEST_CASE(a_long_task_delays_no_timer_while_another_worker_is_free) {
  restart({.corePoolSize = 2});
  timers.schedule(taking(1h), 1s);
  timers.schedule(noting(), 1s);
  timers.schedule(noting(), 2s);
  clock->advance(2h);
  BOOST_TEST(diary() == "1000 2000");
}

BOOST_AUTO_TEST_CASE(workers_that_timed_out_come_back_for_timers) {
  restart({.corePoolSize = 2, .keepAlive = 1s, .allowCoreThreadTimeOut = true});
  timers.schedule(taking(1min), 10s);
  timers.schedule(noting(), 11s);
  clock->advance(9s);
  BOOST_TEST(timers.getPoolSize() == 1U);
  clock->advance(1h);
  BOOST_TEST(diary() == "11000");
  BOOST_TEST(timers.getPoolSize() == 0U);
}

BOOST_AUTO_TEST_CASE(cancelling_frees_entries_and_captures_at_once) {
  const auto capture = std::make_shared<int>();
  std::vector<rota::ScheduledFuture<void>> futures(100'000);
  for (auto& future : futures) {
    future = timers.schedule(holding(capture), 1h);
  }
  BOOST_TEST(timers.stats().delayed == futures.size());
  BOOST_TEST(std::ranges::all_of(futures, [](auto& future) { return future.cancel(); }));
  BOOST_TEST(timers.stats().delayed == 0U);
  BOOST_TEST(capture.use_count() == 1);
  BOOST_CHECK_THROW(futures.front().get(), rota::Cancelled);
}

BOOST_AUTO_TEST_CASE(remove_takes_out_a_timer_or_a_job) {
  const auto once = timers.schedule(noting(), 1s);
  const auto job = timers.scheduleAtFixedRate(noting(), 1s, 1s);
  BOOST_TEST(timers.remove(once.handle()));
  BOOST_TEST(timers.remove(job.handle()));
  BOOST_TEST(!timers.remove(once.handle()));
  BOOST_TEST((once.isCancelled() && job.isCancelled()));
  BOOST_TEST(timers.stats().delayed == 0U);
}

BOOST_AUTO_TEST_CASE(a_paused_scheduler_queues_what_falls_due) {
  timers.pause();
  timers.schedule(noting(), 1s);
  clock->advance(3s);
  BOOST_TEST(timers.getQueue().size() == 1U);
  timers.resume();
  clock->advance(0s);
  BOOST_TEST(diary() == "3000");
}

BOOST_AUTO_TEST_CASE(the_only_worker_runs_a_timer_that_it_waits_for_once_that_is_due) {
  timers.execute([this] {
    timers.schedule(noting("inner@"), 1s).get();
    note("outer@");
  });
  clock->advance(2s);
  BOOST_TEST(diary() == "inner@1000 outer@1000");
}

BOOST_AUTO_TEST_CASE(a_timer_is_refused_if_no_worker_can_start) {
  restart({.corePoolSize = 1, .threadFactory = [](const Action&) { return boost::thread(); }});
  BOOST_CHECK_THROW(timers.schedule(nothing, 1s), rota::RejectedExecution);
  BOOST_CHECK_THROW(timers.scheduleAtFixedRate(nothing, 1s, 1s), rota::RejectedExecution);
  BOOST_TEST(timers.stats().delayed == 0U);
  BOOST_TEST(timers.jobs().empty());
}

BOOST_AUTO_TEST_CASE(a_scheduler_is_sized_and_used_like_a_pool) {
  rota::ScheduledThreadPoolExecutor two = rota::Executors::newScheduledThreadPool(2);
  BOOST_TEST(two.getCorePoolSize() == 2U);
  two.setCorePoolSize(3);
  BOOST_TEST(two.prestartAllCoreThreads() == 3U);
  rota::ScheduledExecutorService& service = two;
  service.submit(noting()).get();
  BOOST_TEST(diary() == "0");
  BOOST_CHECK_THROW(restart({.corePoolSize = -1}), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(decorate_carries_the_context_of_whoever_scheduled) {
  static constinit thread_local std::string_view request;
  restart({.corePoolSize = 1, .decorate = [](rota::Task task) -> rota::Task {
             return [id = request, task = std::move(task)]() mutable {
               request = id;
               task();
               request = {};
             };
           }});
  const Action noteRequest = [this] { note(std::string(request) + "@"); };
  request = "once";
  timers.schedule(noteRequest, 1ms);
  request = "rate";
  timers.scheduleAtFixedRate(noteRequest, 2ms, 2ms);
  request = "delay";
  timers.scheduleWithFixedDelay(noteRequest, 3ms, 2ms);
  request = "trigger";
  timers.schedule(noteRequest, Timetable({1}));
  request = {};
  clock->advance(5ms);
  clock->setWallTime(newYear + 1s);
  clock->advance(0s);
  BOOST_TEST(diary() == "once@1 rate@2 delay@3 rate@4 delay@5 trigger@5");
}

BOOST_AUTO_TEST_CASE(near_and_distant_timers_fire_on_time_and_in_one_order) {
  for (const bool stalled : {false, true}) {
    const auto time = std::make_shared<rota::ManualClock>();
    std::vector<std::pair<rota::TimePoint, int>> expected;
    std::vector<std::pair<rota::TimePoint, int>> fired;
    rota::ScheduledThreadPoolExecutor scheduler({.corePoolSize = 1, .clock = time});
    std::minstd_rand random(1);
    for (int i = 0; i < 2'000; ++i) {
      const rota::TimePoint due = time->now() + 250ms * (1 + random() % 40);
      const auto timer = scheduler.schedule(
          [&, i, due] { fired.emplace_back(stalled ? due : time->now(), i); }, due);
      if (i % 3 == 0) {
        timer.cancel();
      } else {
        expected.emplace_back(due, i);
      }
    }
    if (stalled) {
      time->jump(10s);
    }
    time->advance(10s);
    std::ranges::sort(expected);
    BOOST_CHECK(fired == expected);
  }
}

BOOST_AUTO_TEST_SUITE_END()
