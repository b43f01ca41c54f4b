#include <rota/timer/job_options.hpp>

#include <set>
#include <stdexcept>

#include "timer/support.hpp"

BOOST_FIXTURE_TEST_SUITE(cadences, timer_test::Rig)

using namespace timer_test;
using rota::Missed;

const Timetable eachSecond({1, 2, 3, 4, 5, 6});

BOOST_AUTO_TEST_CASE(a_fixed_rate_counts_from_the_schedule) {
  const auto job = timers.scheduleAtFixedRate(scripted({taking(4ms), taking(9ms)}), 5ms, 10ms);
  clock->advance(38ms);
  BOOST_TEST(diary() == "5 15 25 35");
  BOOST_CHECK(job.getDelay() == 7ms);
}

BOOST_AUTO_TEST_CASE(a_fixed_delay_counts_from_the_end_of_each_run) {
  timers.scheduleWithFixedDelay(scripted({taking(4ms), taking(30ms)}), 5ms, 10ms);
  clock->advance(70ms);
  BOOST_TEST(diary() == "5 19 59 69");
}

BOOST_AUTO_TEST_CASE(a_negative_initial_delay_leaves_nothing_to_catch_up) {
  timers.scheduleAtFixedRate(noting(), -1s, 10ms);
  clock->advance(10ms);
  BOOST_TEST(diary() == "0 10");
}

/// The starts of a 10 ms job whose second run stalls for ten periods and a half.
std::string afterLongRun(std::optional<Missed> missed) {
  Rig rig;
  rig.restart({.corePoolSize = 3});  // Spare workers, which must not make runs overlap.
  rig.timers.scheduleAtFixedRate(rig.scripted({nothing, taking(105ms)}), 0ms, 10ms,
                                 {.missed = missed});
  rig.clock->advance(135ms);
  return rig.diary();
}

BOOST_AUTO_TEST_CASE(each_policy_gives_exact_times_after_a_run_of_ten_periods) {
  const std::string caughtUp = "0 10 115 115 115 115 115 115 115 115 115 115 120 130";
  BOOST_TEST(afterLongRun(std::nullopt) == caughtUp);
  BOOST_TEST(afterLongRun(Missed::catchUp) == caughtUp);
  BOOST_TEST(afterLongRun(Missed::skip) == "0 10 120 130");
  BOOST_TEST(afterLongRun(Missed::delay) == "0 10 115 125 135");
}

/// The same, when it is the process that stalls, between two runs.
std::string afterStall(Missed missed) {
  Rig rig;
  rig.timers.scheduleAtFixedRate(rig.noting(), 0ms, 10ms, {.missed = missed});
  rig.clock->advance(0ms);
  rig.clock->jump(35ms);
  rig.clock->advance(20ms);
  return rig.diary();
}

BOOST_AUTO_TEST_CASE(a_run_that_starts_late_takes_place_under_every_policy) {
  BOOST_TEST(afterStall(Missed::catchUp) == "0 35 35 35 40 50");
  BOOST_TEST(afterStall(Missed::skip) == "0 35 40 50");
  BOOST_TEST(afterStall(Missed::delay) == "0 35 45 55");
}

std::string afterLongTriggeredRun(std::optional<Missed> missed) {
  Rig rig;
  rig.timers.schedule(rig.scripted({taking(3500ms)}), eachSecond, {.missed = missed});
  rig.clock->advance(1min);
  return rig.diary();
}

BOOST_AUTO_TEST_CASE(a_trigger_skips_unless_told_otherwise) {
  BOOST_TEST(afterLongTriggeredRun(std::nullopt) == "1000 5000 6000");
  BOOST_TEST(afterLongTriggeredRun(Missed::catchUp) == "1000 4500 4500 4500 5000 6000");
  BOOST_TEST(afterLongTriggeredRun(Missed::delay) == "1000 4500 5000 6000");
}

BOOST_AUTO_TEST_CASE(a_run_that_ends_exactly_on_a_slot_has_not_missed_it) {
  timers.scheduleAtFixedRate(scripted({taking(20ms)}), 0ms, 10ms, {.missed = Missed::skip});
  clock->advance(30ms);
  BOOST_TEST(diary() == "0 20 30");
}

BOOST_AUTO_TEST_CASE(intervals_take_no_notice_of_the_wall_clock) {
  timers.scheduleAtFixedRate(noting("rate@"), 0s, 2s);
  timers.scheduleWithFixedDelay(noting("delay@"), 1s, 2s);
  for (const auto step : {1h, -2h}) {
    clock->advance(1500ms);
    clock->setWallTime(clock->wallTime() + step);
  }
  clock->advance(2s);
  BOOST_TEST(diary() == "rate@0 delay@1000 rate@2000 delay@3000 rate@4000 delay@5000");
}

BOOST_AUTO_TEST_CASE(jitter_stays_in_bounds_and_neither_drifts_nor_skips) {
  for (const Missed missed : {Missed::catchUp, Missed::skip, Missed::delay}) {
    Log<std::chrono::nanoseconds> starts;
    Rig rig;
    rig.timers.scheduleAtFixedRate(Action([&] { starts.add(rig.clock->now().time_since_epoch()); }),
                                   0s, 1s, {.missed = missed, .jitter = 900ms});
    rig.clock->advance(99s + 900ms);
    BOOST_TEST_REQUIRE(starts.size() == 100U);
    std::set<std::chrono::nanoseconds> offsets;
    for (auto slot = 0s; const auto start : starts.entries()) {
      offsets.insert(start - slot++);
    }
    BOOST_CHECK(*offsets.begin() >= 0ms && *offsets.rbegin() <= 900ms);
    BOOST_TEST(offsets.size() > 50U);
  }
}

BOOST_AUTO_TEST_CASE(a_job_succeeds_when_its_trigger_runs_out) {
  auto twice = timers.schedule(noting(), Timetable({1, 3}));
  auto never = timers.schedule(noting("never"), Timetable({0}));
  BOOST_TEST_REQUIRE(never.has_value());
  clock->advance(3s);
  BOOST_TEST(twice.has_value());
  BOOST_TEST(diary() == "1000 3000");
  BOOST_TEST(timers.jobs().empty());
}

/// Answers 00:00:01, whatever it is asked.
struct Stuck final : rota::Trigger {
  [[nodiscard]] std::optional<std::chrono::sys_seconds> next(
      std::chrono::sys_seconds /*after*/) const override {
    return newYear + 1s;
  }
};

BOOST_AUTO_TEST_CASE(a_trigger_that_does_not_move_on_ends_its_job) {
  auto job = timers.schedule(noting(), Stuck());
  clock->advance(1min);
  BOOST_TEST(diary() == "1000");
  BOOST_CHECK_THROW(job.get(), std::invalid_argument);
  BOOST_TEST(reports.size() == 1U);
  BOOST_CHECK_THROW(timers.schedule(nothing, Stuck()), std::invalid_argument);
  BOOST_TEST(timers.jobs().empty());
}

std::string refusal(const Action& call) {
  try {
    call();
    return "accepted";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

BOOST_AUTO_TEST_CASE(a_bad_value_is_named_and_schedules_nothing) {
  BOOST_TEST(refusal([&] { timers.scheduleAtFixedRate(nothing, 0s, 0s); }) ==
             "period (0 ms) must be positive");
  BOOST_TEST(refusal([&] { timers.scheduleWithFixedDelay(nothing, 0s, -1s); }) ==
             "delay (-1000 ms) must be positive");
  BOOST_TEST(refusal([&] { timers.scheduleAtFixedRate(nothing, 0s, 1s, {.jitter = -1ms}); }) ==
             "jitter (-1 ms) must not be negative");
  BOOST_TEST(refusal([&] { timers.schedule(nothing, eachSecond, {.timeout = 0s}); }) ==
             "timeout (0 ms) must be positive");
  BOOST_TEST(refusal([&] { timers.schedule(nothing, std::shared_ptr<const rota::Trigger>()); }) ==
             "trigger (null) must point to a Trigger");
  BOOST_CHECK_THROW(timers.scheduleAtFixedRate(Action(), 0s, 1s), std::invalid_argument);
  BOOST_TEST(timers.getTaskCount() == 0U);
  BOOST_TEST(timers.jobs().empty());
}

BOOST_AUTO_TEST_SUITE_END()
