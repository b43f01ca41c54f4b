#include <rota/service/scheduled_thread_pool_executor.hpp>

#include <atomic>

#include "timer/support.hpp"

BOOST_FIXTURE_TEST_SUITE(scheduler_shutdown, timer_test::Rig)

using namespace timer_test;

BOOST_AUTO_TEST_CASE(shutdown_cancels_jobs_and_lets_delayed_tasks_run) {
  BOOST_TEST(timers.getExecuteExistingDelayedTasksAfterShutdownPolicy());
  BOOST_TEST(!timers.getContinueExistingPeriodicTasksAfterShutdownPolicy());
  const auto job = timers.scheduleAtFixedRate(noting("job@"), 1s, 1s);
  timers.schedule(noting("once@"), 5s);
  timers.shutdown();
  BOOST_TEST(job.isCancelled());
  clock->advance(4s);
  BOOST_TEST(timers.isTerminating());
  clock->advance(1s);
  BOOST_TEST(diary() == "once@5000");
  BOOST_TEST(timers.isTerminated());
}

BOOST_AUTO_TEST_CASE(a_pending_daily_job_does_not_hold_up_termination) {
  timers.scheduleAtFixedRate(nothing, 24h, 24h);
  timers.schedule(nothing, Timetable({86'400}));
  timers.shutdown();
  BOOST_TEST(timers.awaitTermination(patience));
}

BOOST_AUTO_TEST_CASE(cancelling_the_last_timer_lets_it_terminate) {
  auto last = timers.schedule(nothing, 24h);
  timers.shutdown();
  clock->advance(1s);
  BOOST_TEST(!timers.isTerminated());
  last.cancel();
  BOOST_TEST(timers.awaitTermination(patience));
}

BOOST_AUTO_TEST_CASE(it_lasts_until_its_last_timer_whichever_came_first_and_however_they_go) {
  const auto first = timers.schedule(nothing, 24h);
  timers.schedule(noting("fired@"), 1s);
  const auto removed = timers.schedule(nothing, 24h);
  timers.schedule(noting("last@"), 5s);
  timers.shutdown();
  BOOST_TEST(first.cancel());
  BOOST_TEST(!first.cancel());
  BOOST_TEST(timers.remove(removed.handle()));
  clock->advance(4s);
  BOOST_TEST(timers.isTerminating());
  clock->advance(1s);
  BOOST_TEST(diary() == "fired@1000 last@5000");
  BOOST_TEST(timers.isTerminated());
}

BOOST_AUTO_TEST_CASE(a_pending_task_may_own_the_future_that_cancels_it) {
  auto owner = std::make_shared<rota::ScheduledFuture<void>>();
  rota::ScheduledFuture<void>& future = *owner;
  const std::weak_ptr<void> alive = owner;
  future = timers.schedule(holding(owner), 1h);
  owner.reset();
  BOOST_TEST(future.cancel());
  BOOST_TEST(alive.expired());
  BOOST_TEST(timers.stats().delayed == 0U);
}

BOOST_AUTO_TEST_CASE(the_delayed_policy_cancels_only_what_is_not_yet_due) {
  timers.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  timers.schedule(noting("due@"), 1s);
  const auto later = timers.schedule(noting("later@"), 2s);
  clock->jump(1s);
  timers.shutdown();
  BOOST_TEST(later.isCancelled());
  BOOST_TEST(timers.awaitTermination(patience));
  BOOST_TEST(diary() == "due@1000");
}

BOOST_AUTO_TEST_CASE(either_policy_takes_effect_after_shutdown_too) {
  timers.setContinueExistingPeriodicTasksAfterShutdownPolicy(true);
  const auto job = timers.scheduleAtFixedRate(noting(), 1s, 1s);
  std::vector<rota::ScheduledFuture<void>> delayed;
  for (auto delay = 100h; delay > 0h; --delay) {
    delayed.push_back(timers.schedule(nothing, delay));
  }
  timers.shutdown();
  clock->advance(1s);
  timers.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  BOOST_TEST(std::ranges::all_of(delayed, [](const auto& task) { return task.isCancelled(); }));
  clock->advance(1s);
  BOOST_TEST(diary() == "1000 2000");
  timers.setContinueExistingPeriodicTasksAfterShutdownPolicy(false);
  BOOST_TEST(job.isCancelled());
  BOOST_TEST(timers.awaitTermination(patience));
}

BOOST_AUTO_TEST_CASE(shutdown_lets_a_run_in_progress_end) {
  timers.scheduleAtFixedRate(Action([this] {
                               rota::this_task::sleepFor(5s);
                               note();
                             }),
                             0s, 1s);
  clock->advance(1s);
  timers.shutdown();
  clock->advance(1min);
  BOOST_TEST(diary() == "5000");
  BOOST_TEST(timers.isTerminated());
}

BOOST_AUTO_TEST_CASE(new_work_goes_to_the_rejection_policy) {
  timers.schedule(nothing, 1h);
  timers.shutdown();
  BOOST_CHECK_THROW(timers.schedule(noting(), 0s), rota::RejectedExecution);
  BOOST_CHECK_THROW(timers.scheduleAtFixedRate(noting(), 0s, 1s), rota::RejectedExecution);
  timers.setRejectedExecutionHandler(rota::RejectionPolicy::callerRuns());
  BOOST_TEST(timers.schedule(noting(), 1s).isCancelled());
  BOOST_TEST(timers.scheduleWithFixedDelay(noting(), 0s, 1s).isCancelled());
  clock->advance(1min);
  BOOST_TEST(diary() == "");
  BOOST_TEST(timers.stats().rejected == 4U);
}

BOOST_AUTO_TEST_CASE(shutdown_now_returns_the_timers_soonest_first) {
  const auto last = timers.schedule(noting("last@"), 3s);
  const auto second = timers.schedule(noting("second@"), newYear + 2s);
  timers.schedule(noting("first@"), 1s);
  std::vector<rota::Task> unrun = timers.shutdownNow();
  BOOST_TEST(timers.awaitTermination(patience));
  BOOST_TEST_REQUIRE(unrun.size() == 3U);
  unrun[0]();
  unrun[1]();
  BOOST_TEST(!last.isDone());
  unrun.clear();
  BOOST_TEST(diary() == "first@0 second@0");
  BOOST_TEST(second.has_value());
  BOOST_TEST(last.isCancelled());
}

BOOST_AUTO_TEST_CASE(shutdown_now_ends_every_job_whatever_the_policies) {
  timers.setContinueExistingPeriodicTasksAfterShutdownPolicy(true);
  const rota::JobOptions stubborn{.onFailure = rota::OnFailure::keepGoing};
  const auto running = timers.scheduleAtFixedRate(taking(1h), 0s, 1s, stubborn);
  const auto queued = timers.scheduleAtFixedRate(noting(), 1s, 1s, stubborn);
  const auto waiting = timers.scheduleAtFixedRate(noting(), 1h, 1s, stubborn);
  clock->advance(2s);
  for (rota::Task& task : timers.shutdownNow()) {
    task();
  }
  BOOST_TEST(timers.awaitTermination(patience));
  BOOST_TEST((running.isCancelled() && queued.isCancelled() && waiting.isCancelled()));
  BOOST_TEST(diary() == "");
  BOOST_TEST(reports.size() == 0U);
}

BOOST_AUTO_TEST_CASE(close_runs_what_is_due_and_cancels_the_rest) {
  timers.setContinueExistingPeriodicTasksAfterShutdownPolicy(true);
  timers.schedule(noting("due@"), 1s);
  const auto later = timers.schedule(noting("later@"), 2s);
  const auto job = timers.scheduleAtFixedRate(noting("job@"), 2s, 1s);
  clock->jump(1s);
  timers.close();
  BOOST_TEST(timers.isTerminated());
  BOOST_TEST(diary() == "due@1000");
  BOOST_TEST((later.isCancelled() && job.isCancelled()));
}

BOOST_AUTO_TEST_CASE(a_future_outlives_its_scheduler) {
  auto future = timers.schedule(nothing, 1h);
  restart({});
  BOOST_CHECK(future.getDelay() == 1h);
  BOOST_CHECK_THROW(future.get(), rota::Cancelled);
}

/// A scheduler whose only owner is a capture of its own timer or job.
struct Orphan {
  explicit Orphan(bool repeating) {
    auto owner = std::make_shared<rota::ScheduledThreadPoolExecutor>(rota::ScheduledOptions{
        .corePoolSize = 1, .clock = clock, .terminated = [this] { terminated = true; }});
    timers = owner.get();
    task = repeating ? timers->schedule(holding(owner), Timetable({1, 2})).handle()
                     : timers->schedule(holding(owner), 1s).handle();
  }

  std::shared_ptr<rota::ManualClock> clock = std::make_shared<rota::ManualClock>();
  std::atomic<bool> terminated = false;
  rota::ScheduledThreadPoolExecutor* timers;
  rota::TaskHandle task;
};

BOOST_AUTO_TEST_CASE(a_task_may_hold_the_last_reference_to_its_scheduler_however_it_ends) {
  const std::vector<std::function<void(Orphan&)>> endings{
      [](Orphan& orphan) { orphan.clock->advance(2s); },
      [](Orphan& orphan) { orphan.task.cancel(); },
      [](Orphan& orphan) { orphan.timers->remove(orphan.task); },
      [](Orphan& orphan) { orphan.timers->close(); },
      [](Orphan& orphan) { orphan.timers->shutdownNow(); },
      [](Orphan& orphan) {
        orphan.timers->setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        orphan.timers->shutdown();
      }};
  for (const bool repeating : {false, true}) {
    for (const auto& end : endings) {
      Orphan orphan(repeating);
      end(orphan);
      orphan.clock->advance(0s);
      BOOST_TEST(orphan.terminated.load());
      BOOST_TEST(orphan.task.isDone());
    }
  }
}

BOOST_AUTO_TEST_CASE(the_timer_thread_may_close_its_scheduler) {
  // The second worker is started when the timer falls due, by the thread that keeps the time.
  restart({.corePoolSize = 2, .threadFactory = [this](Action body) {
             if (elapsed() > 0s) {
               timers.close();
             }
             return boost::thread(std::move(body));
           }});
  timers.schedule(noting(), 1s);
  clock->advance(1s);
  BOOST_TEST(diary() == "1000");
  BOOST_TEST(timers.isTerminated());
}

BOOST_AUTO_TEST_SUITE_END()
