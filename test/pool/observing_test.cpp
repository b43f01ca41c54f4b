// Hooks, onError, decorate and the figures.

#include <rota/pool/stats.hpp>

#include <rota/testing.hpp>

#include <atomic>
#include <stdexcept>

#include "pool/support.hpp"

BOOST_AUTO_TEST_SUITE(observing)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

thread_local int requestId = 0;

Task carryRequestId(Task task) {
  return [id = requestId, task = std::move(task)] {
    requestId = id;
    task();
    requestId = 0;
  };
}

void fail() {
  throw std::range_error("failed");
}

BOOST_AUTO_TEST_CASE(the_hooks_see_each_task_and_its_failure) {
  Log<std::string> log;
  Reports reports;
  ThreadPoolExecutor pool(
      {.name = "p",
       .corePoolSize = 1,
       .beforeExecute = [&log](const TaskInfo& task) { log.add(task.pool + ':' + task.name); },
       .afterExecute = [&log](const TaskInfo&,
                              std::exception_ptr error) { log.add(error ? "threw" : "ok"); },
       .onError = reports.handler()});
  pool.execute({.name = "a", .priority = 3}, fail);
  BOOST_CHECK_THROW(pool.submit({.name = "b"}, fail).get(), std::range_error);
  pool.execute(nothing);
  pool.close();
  const std::vector<std::string> expected{"p:a", "threw", "p:b", "threw", "p:", "ok"};
  BOOST_TEST(log.entries() == expected, boost::test_tools::per_element());
  BOOST_TEST(pool.stats().completed == 3U);
  BOOST_TEST(pool.stats().failed == 2U);
  BOOST_REQUIRE(reports.size() == 1U);
  const Report report = reports.entries()[0];
  BOOST_TEST(holds<std::range_error>(report.error));
  BOOST_TEST(report.task.name == "a");
  BOOST_TEST(report.task.priority == 3);
}

BOOST_AUTO_TEST_CASE(hooks_that_throw_are_reported_and_cost_no_thread_or_task) {
  Reports reports;
  const auto failing = [](const auto&...) { fail(); };
  ThreadPoolExecutor pool({.corePoolSize = 1,
                           .onThreadStart = failing,
                           .onThreadExit = failing,
                           .beforeExecute = failing,
                           .afterExecute = failing,
                           .terminated = failing,
                           .onError = reports.handler()});
  const auto thread = [] { return std::this_thread::get_id(); };
  BOOST_TEST(pool.submit(thread).get() == pool.submit(thread).get());
  pool.close();
  BOOST_TEST(reports.size() == 7U);
}

BOOST_AUTO_TEST_CASE(hooks_cannot_be_interrupted) {
  Gate gate;
  Log<bool> interruptible;
  const auto note = [&](const auto&...) {
    interruptible.add(boost::this_thread::interruption_enabled());
  };
  ThreadPoolExecutor pool({.onThreadStart = note,
                           .onThreadExit = note,
                           .beforeExecute = note,
                           .afterExecute = note,
                           .terminated = note});
  occupy(pool, gate);
  pool.shutdownNow();
  pool.close();
  BOOST_TEST(interruptible.entries() == std::vector<bool>(5, false));
}

BOOST_AUTO_TEST_CASE(decorate_carries_the_submitters_context) {
  onEachQueueAndHandoff(WorkQueue::unbounded, [](WorkQueue queue) {
    Log<int> seen;
    ThreadPoolExecutor pool(
        {.corePoolSize = 1, .maximumPoolSize = 8, .queue = queue, .decorate = carryRequestId});
    const auto note = [&seen] { seen.add(requestId); };
    requestId = 7;
    pool.execute(note);
    pool.execute({.name = "named"}, note);
    pool.submit(note);
    BOOST_TEST(pool.tryExecute(note));
    BOOST_TEST(pool.trySubmit(note).has_value());
    requestId = 0;
    pool.close();
    BOOST_TEST(seen.entries() == std::vector(5, 7));
  });
}

BOOST_AUTO_TEST_CASE(a_refused_task_is_decorated_once_by_each_pool_however_often_it_is_retried) {
  int wrappers = 0;
  const auto count = [&wrappers](Task task) {
    ++wrappers;
    return task;
  };
  ThreadPoolExecutor closed({.decorate = count});
  ThreadPoolExecutor open({.decorate = count});
  closed.shutdown();
  bool ran = false;
  Task task = [&ran] { ran = true; };
  for (int attempt = 0; attempt < 3; ++attempt) {
    BOOST_TEST(!closed.tryExecute(std::move(task)));
  }
  BOOST_TEST(wrappers == 1);
  open.execute(std::move(task));
  open.close();
  BOOST_TEST(wrappers == 2);
  BOOST_TEST(ran);
}

BOOST_AUTO_TEST_CASE(a_decorate_that_fails_throws_to_the_submitter) {
  ThreadPoolExecutor empty({.decorate = [](Task) { return Task(); }});
  BOOST_CHECK_THROW(empty.execute(nothing), std::invalid_argument);
  BOOST_CHECK_THROW(empty.submit(nothing), std::invalid_argument);
  ThreadPoolExecutor throwing({.decorate = [](Task) -> Task { throw std::range_error("no"); }});
  BOOST_CHECK_THROW(throwing.execute(nothing), std::range_error);
  BOOST_CHECK_THROW(throwing.submit(nothing), std::range_error);
  BOOST_TEST(empty.getTaskCount() + throwing.getTaskCount() == 0U);
}

std::uint64_t bucketUpTo(const Histogram& histogram, std::chrono::nanoseconds bound) {
  const auto at = std::ranges::find(Histogram::bounds, bound) - Histogram::bounds.begin();
  return histogram.buckets.at(static_cast<std::size_t>(at));
}

BOOST_AUTO_TEST_CASE(time_tasks_records_exact_waits_and_runs_that_outlive_the_workers) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    const auto clock = std::make_shared<ManualClock>();
    ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue, .timeTasks = true, .clock = clock});
    pool.execute([] { this_task::sleepFor(1s); });
    pool.submit([] { this_task::sleepFor(60s); });
    clock->advance(3s);
    BOOST_CHECK(pool.workers().at(0).runningFor == 2s);
    clock->advance(58s);
    BOOST_CHECK(!pool.workers().at(0).runningFor);
    pool.close();
    const Histogram waits = pool.stats().queueWait.value();
    const Histogram runs = pool.stats().runTime.value();
    BOOST_TEST(waits.count == 2U);
    BOOST_TEST(waits.sum.count() == 1.0);
    BOOST_TEST(bucketUpTo(waits, 1us) == 1U);
    BOOST_TEST(bucketUpTo(waits, 1s) == 1U);
    BOOST_TEST(runs.sum.count() == 61.0);
    BOOST_TEST(bucketUpTo(runs, 1s) == 1U);
    BOOST_TEST(runs.buckets.back() == 1U);
  });
}

BOOST_AUTO_TEST_CASE(workers_shows_each_thread_and_its_task_but_no_times_unless_asked) {
  Gate gate;
  ThreadPoolExecutor pool({.name = "http", .corePoolSize = 2});
  pool.execute({.name = "resize"}, gate.task());
  pool.prestartCoreThread();
  BOOST_TEST(gate.awaitArrivals(1));
  const std::vector<WorkerInfo> workers = pool.workers();
  gate.open();
  BOOST_REQUIRE(workers.size() == 2U);
  BOOST_TEST(workers[0].name == "http-1");
  BOOST_TEST(workers[0].busy);
  BOOST_TEST(workers[0].task.value().name == "resize");
  BOOST_TEST(!workers[0].runningFor.has_value());
  BOOST_TEST(workers[1].name == "http-2");
  BOOST_TEST(!workers[1].busy);
  BOOST_TEST(!workers[1].task.has_value());
  BOOST_TEST(!pool.stats().queueWait.has_value());
  BOOST_TEST(!pool.stats().runTime.has_value());
}

BOOST_AUTO_TEST_SUITE_END()
