#include <rota/testing.hpp>

#include <rota/future/promise.hpp>
#include <rota/service/thread_pool_executor.hpp>

#include "timer/support.hpp"

BOOST_FIXTURE_TEST_SUITE(manual_clock, timer_test::Rig)

using namespace timer_test;

BOOST_AUTO_TEST_CASE(both_times_move_together_until_the_wall_clock_is_set) {
  clock->advance(2s);
  clock->jump(3s);
  BOOST_CHECK(clock->wallTime() == newYear + 5s);
  clock->setWallTime(newYear - 1h);
  BOOST_CHECK(clock->wallTime() == newYear - 1h);
  BOOST_CHECK(elapsed() == 5s);
  BOOST_CHECK(rota::ManualClock(newYear + 1ms).wallTime() == newYear + 1ms);
}

BOOST_AUTO_TEST_CASE(steady_time_never_goes_back) {
  BOOST_CHECK_THROW(clock->advance(-1ns), std::invalid_argument);
  BOOST_CHECK_THROW(clock->jump(-1ns), std::invalid_argument);
  BOOST_CHECK(clock->now() == rota::TimePoint());
}

BOOST_AUTO_TEST_CASE(advance_stops_at_deadlines_that_are_made_on_the_way) {
  std::function<void(std::chrono::milliseconds)> retry = [&](auto pause) {
    note();
    timers.schedule(Action([&retry, pause] { retry(pause * 2); }), pause);
  };
  retry(1ms);
  clock->advance(31ms);
  BOOST_TEST(diary() == "0 1 3 7 15 31");
}

BOOST_AUTO_TEST_CASE(advance_waits_for_work_that_passes_between_executors) {
  rota::ThreadPoolExecutor pool({.corePoolSize = 0, .keepAlive = 0s, .clock = clock});
  timers.scheduleAtFixedRate(Action([&] {
                               pool.submit(taking(3ms)).get();
                               pool.execute([this] { timers.execute(noting()); });
                             }),
                             0ms, 10ms);
  for (std::size_t round = 1; round <= 50; ++round) {
    clock->advance(round == 1 ? 5ms : 10ms);
    BOOST_TEST_REQUIRE(entries.size() == round);
    BOOST_TEST_REQUIRE(entries.entries().back() == std::to_string(round * 10 - 7));
  }
}

BOOST_AUTO_TEST_CASE(advance_does_not_wait_for_a_task_that_is_blocked_on_a_future) {
  rota::Promise<void> promise;
  timers.execute([this, answer = promise.getFuture()]() mutable {
    answer.get();
    note();
  });
  clock->advance(1s);
  promise.setValue();
  clock->advance(1s);
  BOOST_TEST(diary() == "1000");
}

BOOST_AUTO_TEST_CASE(it_drives_timeouts_even_when_every_worker_is_busy) {
  auto limited = timers.submit(taking(1h)).orTimeout(1s);
  clock->advance(1s - 1ns);
  BOOST_TEST(!limited.isDone());
  clock->advance(1ns);
  BOOST_TEST_REQUIRE(limited.isDone());
  BOOST_CHECK_THROW(limited.get(), rota::TimedOut);
  BOOST_TEST(timers.getActiveCount() == 0U);
}

BOOST_AUTO_TEST_CASE(it_drives_keep_alive) {
  rota::ThreadPoolExecutor pool({.corePoolSize = 0, .keepAlive = 1min, .clock = clock});
  pool.execute(nothing);
  clock->advance(1min - 1ns);
  BOOST_TEST(pool.getPoolSize() == 1U);
  clock->advance(1ns);
  BOOST_TEST(pool.getPoolSize() == 0U);
}

BOOST_AUTO_TEST_CASE(jump_passes_over_deadlines_and_waits_for_nothing) {
  timers.execute(gate.task());
  timers.schedule(noting("b@"), 2s);
  timers.schedule(noting("a@"), 1s);
  clock->jump(5s);
  clock->setWallTime(newYear);
  BOOST_TEST(diary() == "");
  gate.open();
  clock->advance(0s);
  BOOST_TEST(diary() == "a@5000 b@5000");
}

BOOST_AUTO_TEST_CASE(a_task_may_advance_the_clock_inside_an_advance) {
  for (int round = 0; round < 50; ++round) {
    Rig rig;
    rig.restart({.corePoolSize = 2});
    rig.timers.schedule(Action([&rig] {
                          rig.clock->advance(3ms);
                          rig.note("task@");
                        }),
                        1ms);
    rig.timers.schedule(rig.noting("within@"), 2ms);
    rig.timers.schedule(rig.noting("after@"), 5ms);
    rig.clock->advance(10ms);
    BOOST_TEST_REQUIRE(rig.diary() == "within@2 task@4 after@5");
    BOOST_REQUIRE(rig.elapsed() == 10ms);
  }
}

BOOST_AUTO_TEST_CASE(two_threads_that_advance_at_once_make_no_run_late) {
  Log<bool> punctual;
  timers.scheduleAtFixedRate(Action([&, due = 0ms]() mutable { punctual.add(elapsed() == due++); }),
                             0ms, 1ms);
  {
    const std::jthread other([this] { clock->advance(200ms); });
    clock->advance(200ms);
  }
  BOOST_TEST(punctual.size() > 200U);
  BOOST_TEST(std::ranges::count(punctual.entries(), false) == 0);
}

BOOST_AUTO_TEST_SUITE_END()
