#include <rota/service/scheduled_thread_pool_executor.hpp>

#include <stdexcept>
#include <stop_token>

#include "timer/support.hpp"

BOOST_FIXTURE_TEST_SUITE(jobs, timer_test::Rig)

using namespace timer_test;
using rota::OnFailure;

BOOST_AUTO_TEST_CASE(a_failure_stops_a_fixed_rate_and_reaches_both_on_error_and_the_future) {
  restart({.name = "chores", .corePoolSize = 1});
  auto job = timers.scheduleAtFixedRate(scripted({nothing, failing}), 0s, 1s, {.name = "flush"});
  clock->advance(1min);
  BOOST_TEST(diary() == "0 1000");
  BOOST_CHECK_THROW(job.get(), Broken);
  BOOST_TEST(timers.jobs().empty());
  BOOST_TEST_REQUIRE(reports.size() == 1U);
  const Report report = reports.entries()[0];
  BOOST_TEST(holds<Broken>(report.error));
  BOOST_TEST(report.task.pool == "chores");
  BOOST_TEST(report.task.name == "flush");
}

BOOST_AUTO_TEST_CASE(a_failure_stops_a_fixed_delay_and_is_reported_once_though_nobody_reads_it) {
  timers.scheduleWithFixedDelay(scripted({nothing, failing}), 0s, 1s);
  clock->advance(1min);
  BOOST_TEST(diary() == "0 1000");
  BOOST_TEST(reports.size() == 1U);
}

BOOST_AUTO_TEST_CASE(keep_going_reports_each_failure_and_keeps_the_schedule) {
  const Action leakingCancelled = [] { throw rota::Cancelled(); };
  const auto job = timers.scheduleAtFixedRate(scripted({nothing, failing, leakingCancelled}), 0s,
                                              1s, {.onFailure = OnFailure::keepGoing});
  clock->advance(3s);
  BOOST_TEST(diary() == "0 1000 2000 3000");
  BOOST_TEST(reports.size() == 2U);
  BOOST_TEST(!job.isDone());
}

BOOST_AUTO_TEST_CASE(a_trigger_keeps_going_unless_told_to_stop) {
  timers.schedule(scripted({failing}), Timetable({1, 2}));
  auto stopping =
      timers.schedule(scripted({failing}), Timetable({3, 4}), {.onFailure = OnFailure::stop});
  clock->advance(1min);
  BOOST_TEST(diary() == "1000 2000 3000");
  BOOST_CHECK_THROW(stopping.get(), Broken);
  BOOST_TEST(reports.size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_run_that_times_out_is_stopped_and_fails_the_job) {
  auto job =
      timers.scheduleAtFixedRate(scripted({taking(299ms), taking(1h)}), 0s, 1s, {.timeout = 300ms});
  clock->advance(1299ms);
  BOOST_TEST(!job.isDone());
  clock->advance(1ms);
  BOOST_TEST(timers.getActiveCount() == 0U);
  BOOST_CHECK_THROW(job.get(), rota::TimedOut);
  BOOST_TEST(reports.size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_timeout_counts_from_the_start_of_the_run_and_spares_the_next) {
  timers.schedule(taking(500ms), 0s);
  timers.scheduleAtFixedRate(scripted({taking(200ms), taking(1h), taking(200ms)}), 0s, 1s,
                             {.onFailure = OnFailure::keepGoing, .timeout = 300ms});
  clock->advance(3s);
  BOOST_TEST(diary() == "500 1000 2000 3000");
  BOOST_TEST_REQUIRE(reports.size() == 1U);
  BOOST_TEST(holds<rota::TimedOut>(reports.entries()[0].error));
}

BOOST_AUTO_TEST_CASE(a_run_that_ignores_its_timeout_is_not_overlapped) {
  restart({.corePoolSize = 2});
  timers.scheduleWithFixedDelay(scripted({[this] { gate.passUninterrupted(); }}), 0s, 1s,
                                {.onFailure = OnFailure::keepGoing, .timeout = 1s});
  BOOST_TEST(gate.awaitArrivals(1));
  clock->jump(5s);
  BOOST_TEST(eventually([this] { return reports.size() == 1; }));
  BOOST_TEST(timers.jobs().at(0).running);
  clock->jump(5s);
  gate.open();
  clock->advance(1s);
  BOOST_TEST(diary() == "0 11000");
}

BOOST_AUTO_TEST_CASE(a_timeout_still_stops_a_run_after_shutdown_has_cancelled_its_job) {
  timers.scheduleAtFixedRate(taking(1h), 0s, 1s, {.timeout = 5s});
  clock->advance(1s);
  timers.shutdown();
  clock->advance(4s);
  BOOST_TEST(timers.isTerminated());
  timers.shutdownNow();
}

BOOST_AUTO_TEST_CASE(cancelling_between_runs_frees_the_timer_and_the_captures) {
  const auto capture = std::make_shared<int>();
  auto job = timers.scheduleAtFixedRate(holding(capture), 0s, 1s);
  clock->advance(1500ms);
  BOOST_TEST(job.cancel());
  BOOST_TEST(capture.use_count() == 1);
  BOOST_TEST(timers.stats().delayed == 0U);
  BOOST_TEST(timers.jobs().empty());
  BOOST_CHECK_THROW(job.get(), rota::Cancelled);
}

BOOST_AUTO_TEST_CASE(cancelling_without_interrupting_lets_the_run_end_with_its_captures) {
  const auto capture = std::make_shared<int>();
  auto job = timers.scheduleAtFixedRate(scripted({[this, capture] {
                                          rota::this_task::sleepFor(5s);
                                          note("end@");
                                        }}),
                                        0s, 1s);
  clock->advance(1s);
  BOOST_TEST(job.cancel(false));
  BOOST_TEST(capture.use_count() == 2);
  clock->advance(1min);
  BOOST_TEST(diary() == "0 end@5000");
  BOOST_TEST(capture.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(cancelling_fires_the_stop_token_of_the_run_and_reports_nothing) {
  // It outlives the run, which might otherwise wake and remove it before it is called.
  std::optional<std::stop_callback<Action>> onStop;
  auto job = timers.scheduleAtFixedRate(
      [&](const std::stop_token& stop) {
        onStop.emplace(stop, noting("stop@"));
        rota::this_task::sleepFor(1h);
      },
      0s, 1s, {.onFailure = OnFailure::keepGoing});
  clock->advance(1s);
  job.cancel();
  job.awaitStopped();
  clock->advance(1min);
  BOOST_TEST(diary() == "stop@1000");
  BOOST_TEST(reports.size() == 0U);
}

BOOST_AUTO_TEST_CASE(a_job_may_cancel_itself) {
  rota::TaskHandle self;
  self =
      timers.scheduleAtFixedRate(scripted({nothing, [&self] { self.cancel(); }}), 1s, 1s).handle();
  clock->advance(1min);
  BOOST_TEST(diary() == "1000 2000");
  BOOST_TEST(self.isCancelled());
}

BOOST_AUTO_TEST_CASE(jobs_lists_each_repeating_job_with_its_history) {
  const Action diskFull = [] { throw std::runtime_error("disk full"); };
  timers.schedule(nothing, 1h);
  timers.scheduleAtFixedRate(scripted({diskFull, taking(2s), taking(2s)}), 10s, 10s,
                             {.name = "flush", .onFailure = OnFailure::keepGoing});
  timers.schedule(nothing, Timetable({100}), {.name = "report"});
  clock->advance(25s);

  const std::vector<rota::JobInfo> listed = timers.jobs();
  BOOST_TEST_REQUIRE(listed.size() == 2U);
  const rota::JobInfo& flush = listed[0];
  BOOST_TEST(flush.name == "flush");
  BOOST_TEST(!flush.running);
  BOOST_CHECK(flush.lastRun == newYear + 20s);
  BOOST_CHECK(flush.lastSuccess == newYear + 22s);
  BOOST_CHECK(flush.nextRun == newYear + 30s);
  BOOST_TEST(holds<std::runtime_error>(flush.lastError));
  BOOST_TEST(flush.lastErrorText.find("disk full") != std::string::npos);
  BOOST_TEST(flush.runs == 2U);
  BOOST_TEST(flush.failures == 1U);
  const rota::JobInfo& report = listed[1];
  BOOST_CHECK(report.nextRun == newYear + 100s);
  BOOST_CHECK(!report.lastRun && !report.lastSuccess && !report.lastError);

  clock->advance(6s);
  BOOST_CHECK(timers.jobs()[0].running && !timers.jobs()[0].nextRun);
  BOOST_TEST(timers.workers().at(0).task.value().name == "flush");
  clock->advance(1s);
}

BOOST_AUTO_TEST_CASE(on_error_may_use_the_scheduler) {
  timers = rota::ScheduledThreadPoolExecutor(
      {.corePoolSize = 1, .clock = clock, .onError = [this](const auto&, const auto&) {
         note("failures=" + std::to_string(timers.jobs().at(0).failures) + "@");
         timers.shutdown();
       }});
  timers.scheduleAtFixedRate(failing, 1s, 1s, {.onFailure = OnFailure::keepGoing});
  clock->advance(1min);
  BOOST_TEST(diary() == "failures=1@1000");
  BOOST_TEST(timers.isTerminated());
}

BOOST_AUTO_TEST_SUITE_END()
