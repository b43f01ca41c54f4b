#include <rota/service/thread_pool_executor.hpp>

#include <atomic>
#include <memory>
#include <system_error>
#include <thread>

#include "pool/support.hpp"

BOOST_AUTO_TEST_SUITE(life_cycle)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

BOOST_AUTO_TEST_CASE(shutdown_runs_what_was_accepted_and_then_terminates) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    Gate work;
    Gate tidying;
    ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue, .terminated = tidying.task()});
    occupy(pool, work);
    auto queued = pool.submit([] { return this_task::stopRequested(); });
    BOOST_TEST(!pool.isShutdown());
    pool.shutdown();
    BOOST_TEST(pool.isTerminating());
    BOOST_TEST(!pool.awaitTermination(0s));
    work.open();
    BOOST_TEST(!queued.get());
    BOOST_TEST(tidying.awaitArrivals(1));
    BOOST_TEST(!pool.isTerminated());
    tidying.open();
    BOOST_TEST(pool.awaitTermination(std::chrono::hours::max()));
    BOOST_TEST(!pool.isTerminating());
    BOOST_TEST(pool.getPoolSize() == 0U);
  });
}

BOOST_AUTO_TEST_CASE(the_terminated_hook_runs_once_however_often_the_pool_is_closed) {
  int calls = 0;
  {
    ThreadPoolExecutor pool({.terminated = [&calls] { ++calls; }});
    pool.shutdown();
    BOOST_TEST(pool.isTerminated());
    BOOST_TEST(pool.shutdownNow().empty());
    pool.close();
  }
  BOOST_TEST(calls == 1);
}

BOOST_AUTO_TEST_CASE(shutdown_now_interrupts_and_returns_the_live_tasks_in_order) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    Gate gate;
    ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
    auto running = pool.submit(gate.task());
    BOOST_TEST(gate.awaitArrivals(1));
    auto first = pool.submit([] { return 1; });
    pool.submit(nothing).cancel();
    const auto last = pool.submit(nothing);
    std::vector<Task> unrun = pool.shutdownNow();
    BOOST_CHECK_THROW(running.get(), Cancelled);
    BOOST_TEST(pool.awaitTermination(patience));
    BOOST_REQUIRE(unrun.size() == 2U);
    unrun[0]();
    BOOST_TEST(first.get() == 1);
    BOOST_TEST(!last.isDone());
    unrun.clear();
    BOOST_TEST(last.isCancelled());
  });
}

BOOST_AUTO_TEST_CASE(shutdown_now_wakes_callers_in_get_and_the_bulk_calls) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    Gate gate;
    ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
    ThreadPoolExecutor callers({.corePoolSize = 3});
    occupy(pool, gate);
    auto one = callers.submit([&pool] { pool.submit(nothing).get(); });
    auto any = callers.submit([&pool] { pool.invokeAny(nothing, nothing).get(); });
    auto all = callers.submit([&pool] { pool.invokeAll(nothing, nothing).get().back().get(); });
    BOOST_TEST(eventually([&pool] { return pool.getQueue().size() == 5; }));
    pool.shutdownNow();
    BOOST_CHECK_THROW(one.get(), Cancelled);
    BOOST_CHECK_THROW(any.get(), Cancelled);
    BOOST_CHECK_THROW(all.get(), Cancelled);
  });
}

BOOST_AUTO_TEST_CASE(without_interrupts_shutdown_now_only_fires_the_token) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1, .interruptThreads = false});
  auto stopped = pool.submit([&gate](const std::stop_token& stop) {
    gate.pass();
    boost::this_thread::interruption_point();
    return stop.stop_requested();
  });
  BOOST_TEST(gate.awaitArrivals(1));
  pool.shutdownNow();
  gate.open();
  BOOST_TEST(stopped.get());
}

void raceProducersAgainstShutdown(WorkQueue queue, bool now) {
  std::atomic<std::size_t> sent = 0;
  std::atomic<std::size_t> ran = 0;
  std::atomic<std::size_t> rejected = 0;
  ThreadPoolExecutor pool(
      {.corePoolSize = 1, .maximumPoolSize = 3, .keepAlive = 0s, .queue = queue});
  const auto produce = [&] {
    for (std::optional<Reason> refusal; refusal != Reason::shutDown; ++sent) {
      refusal = refusalOf([&] { pool.execute([&ran] { ++ran; }); });
      rejected += refusal ? 1U : 0U;
    }
  };
  std::size_t returned = 0;
  {
    const std::array producers{std::jthread(produce), std::jthread(produce)};
    BOOST_TEST(eventually([&sent] { return sent > 10; }));
    if (now) {
      returned = pool.shutdownNow().size();
    }
    pool.close();
  }
  BOOST_TEST(ran + rejected + returned == sent);
  BOOST_TEST(pool.getCompletedTaskCount() == ran);
  BOOST_TEST(pool.stats().rejected == rejected);
}

BOOST_AUTO_TEST_CASE(a_task_that_races_shutdown_is_run_rejected_or_returned_exactly_once) {
  const Storm storm;
  onEachQueueAndHandoff(4, [](WorkQueue queue) {
    for (int round = 0; round < 40; ++round) {
      raceProducersAgainstShutdown(queue, round % 2 == 0);
    }
  });
}

BOOST_AUTO_TEST_CASE(a_task_may_hold_the_last_pointer_to_its_pool) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    Gate gate;
    const auto terminated = std::make_shared<std::atomic<bool>>(false);
    auto pool = std::make_shared<ThreadPoolExecutor>(ThreadPoolOptions{
        .corePoolSize = 1, .queue = queue, .terminated = [terminated] { *terminated = true; }});
    pool->execute([pool, &gate] { gate.pass(); });
    auto later = pool->submit([] { return 1; });
    pool.reset();
    gate.open();
    BOOST_TEST(later.get() == 1);
    BOOST_TEST(eventually([&terminated] { return terminated->load(); }));
  });
}

BOOST_AUTO_TEST_CASE(a_task_may_close_its_pool_but_not_wait_for_it) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  BOOST_CHECK_THROW(pool.submit([&pool] { pool.awaitIdle(); }).get(), std::system_error);
  BOOST_CHECK_THROW(pool.submit([&pool] { pool.awaitTermination(); }).get(), std::system_error);
  pool.submit([&pool] { pool.close(); }).get();
  BOOST_TEST(pool.awaitTermination(patience));
}

BOOST_AUTO_TEST_CASE(captures_are_gone_before_the_future_is_ready) {
  Gate gate;
  const auto capture = std::make_shared<int>();
  ThreadPoolExecutor pool({.corePoolSize = 1});
  auto ended = pool.submit([capture] {});
  ended.wait();
  BOOST_TEST(capture.use_count() == 1);
  occupy(pool, gate);
  auto cancelled = pool.submit([capture] {});
  cancelled.cancel();
  BOOST_TEST(capture.use_count() == 1);
  pool.execute([capture] {});
  gate.open();
  pool.awaitIdle();
  BOOST_TEST(capture.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(a_moved_pool_carries_on_and_the_old_name_throws) {
  Gate gate;
  ThreadPoolExecutor old({.corePoolSize = 1});
  occupy(old, gate);
  ThreadPoolExecutor pool = std::move(old);
  BOOST_TEST(pool.getActiveCount() == 1U);
  BOOST_CHECK_THROW(old.execute(nothing), std::logic_error);
  BOOST_CHECK_THROW(old.submit(nothing), std::logic_error);
  BOOST_CHECK_THROW(old.pause(), std::logic_error);
  gate.open();
}

BOOST_AUTO_TEST_CASE(assigning_over_a_pool_closes_it_and_its_queue_view_stays_safe) {
  bool ran = false;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  const QueueView view = pool.getQueue();
  pool.pause();
  pool.execute([&ran] { ran = true; });
  pool = ThreadPoolExecutor({.corePoolSize = 2});
  BOOST_TEST(ran);
  BOOST_TEST(view.empty());
  BOOST_TEST(!pool.isShutdown());
}

BOOST_AUTO_TEST_SUITE_END()
