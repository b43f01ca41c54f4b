#include <rota/pool/rejection_policy.hpp>

#include <rota/testing.hpp>

#include <thread>

#include "pool/support.hpp"

BOOST_AUTO_TEST_SUITE(rejection)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

/// A pool whose only worker is held at a gate, and whose queue is full.
struct Full {
  Full(WorkQueue queue, RejectionPolicy policy)
      : pool({.name = "full",
              .corePoolSize = 1,
              .queue = queue,
              .rejection = std::move(policy),
              .clock = clock,
              .onError = reports.handler()}) {
    occupy(pool, gate);
    while (queued.size() < queue.capacity()) {
      queued.push_back(pool.submit(nothing));
    }
  }
  ~Full() { gate.open(); }

  Gate gate;
  Reports reports;
  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor pool;
  std::vector<Future<void>> queued;
};

BOOST_AUTO_TEST_CASE(abort_throws_with_the_pool_and_the_reason) {
  onEachQueueAndHandoff(2, [](WorkQueue queue) {
    Full full(queue, RejectionPolicy::abort());
    BOOST_CHECK_EXCEPTION(full.pool.submit(nothing), RejectedExecution, [](const auto& error) {
      return error.pool() == "full" && error.reason() == Reason::saturated &&
             std::string(error.what()).starts_with("executor \"full\" rejected a task");
    });
    full.pool.shutdown();
    BOOST_CHECK(refusalOf([&] { full.pool.execute(nothing); }) == Reason::shutDown);
    BOOST_TEST(full.pool.stats().rejected == 2U);
    BOOST_TEST(full.pool.stats().discarded == 0U);
  });
}

BOOST_AUTO_TEST_CASE(caller_runs_uses_the_submitting_thread) {
  onEachQueueAndHandoff(2, [](WorkQueue queue) {
    Full full(queue, RejectionPolicy::callerRuns());
    BOOST_TEST(full.pool.submit([] { return std::this_thread::get_id(); }).get() ==
               std::this_thread::get_id());
    full.pool.execute([] { throw 42; });
    BOOST_TEST(full.reports.size() == 1U);
  });
}

BOOST_AUTO_TEST_CASE(discard_cancels_the_new_task) {
  onEachQueueAndHandoff(2, [](WorkQueue queue) {
    Full full(queue, RejectionPolicy::discard());
    BOOST_CHECK_THROW(full.pool.submit(nothing).get(), Cancelled);
    BOOST_TEST(full.pool.stats().discarded == 1U);
    BOOST_TEST(full.pool.getQueue().size() == queue.capacity());
  });
}

BOOST_AUTO_TEST_CASE(discard_oldest_cancels_the_oldest_live_task) {
  onEachQueue(2, [](WorkQueue queue) {
    Full full(queue, RejectionPolicy::discardOldest());
    full.queued[0].cancel();
    const auto urgent = full.pool.submit({.priority = 9}, nothing);
    const auto newest = full.pool.submit(nothing);
    BOOST_TEST(full.queued[1].isCancelled());
    BOOST_TEST(!urgent.isDone());
    BOOST_TEST(!newest.isDone());
    BOOST_TEST(full.pool.stats().discarded == 1U);
  });
}

BOOST_AUTO_TEST_CASE(discard_oldest_drops_the_new_task_if_none_is_queued) {
  Full full(WorkQueue::handoff(), RejectionPolicy::discardOldest());
  BOOST_TEST(full.pool.submit(nothing).isCancelled());
}

BOOST_AUTO_TEST_CASE(after_shutdown_the_quiet_policies_drop_only_the_new_task) {
  for (const auto& policy : {RejectionPolicy::callerRuns(), RejectionPolicy::discard(),
                             RejectionPolicy::discardOldest()}) {
    Full full(WorkQueue::segmented(1), policy);
    full.pool.shutdown();
    BOOST_TEST(full.pool.submit(nothing).isCancelled());
    BOOST_TEST(!full.queued[0].isDone());
  }
}

/// A producer on the pool's clock, so that `advance` returns only once it is blocked or through.
struct Producer {
  explicit Producer(Full& full)
      : thread({.clock = full.clock}),
        refusal(thread.submit([&full] { return refusalOf([&] { full.pool.execute(nothing); }); })) {
  }

  SingleThreadExecutor thread;
  Future<std::optional<Reason>> refusal;
};

/// The same as `Full`, with a worker that the clock can see waiting.
void stallForAnHour(Full& full) {
  full.gate.open();
  full.pool.awaitIdle();
  full.pool.execute([] { this_task::sleepFor(1h); });
  full.clock->advance(0s);
  for (Future<void>& task : full.queued) {
    task = full.pool.submit(nothing);
  }
}

BOOST_AUTO_TEST_CASE(block_waits_until_a_worker_makes_room) {
  onEachQueueAndHandoff(2, [](WorkQueue queue) {
    Full full(queue, RejectionPolicy::block());
    stallForAnHour(full);
    Producer producer(full);
    full.clock->advance(59min);
    BOOST_TEST(!producer.refusal.isDone());
    full.clock->advance(1min);
    BOOST_CHECK(!producer.refusal.get());
    BOOST_TEST(full.pool.stats().rejected == 0U);
  });
}

BOOST_AUTO_TEST_CASE(block_takes_the_room_that_a_cancellation_makes) {
  onEachQueue(2, [](WorkQueue queue) {
    Full full(queue, RejectionPolicy::block());
    stallForAnHour(full);
    Producer producer(full);
    full.clock->advance(0s);
    full.queued[1].cancel();
    BOOST_CHECK(!producer.refusal.get());
    full.clock->advance(1h);
  });
}

BOOST_AUTO_TEST_CASE(block_throws_at_its_timeout_and_at_shutdown) {
  onEachQueueAndHandoff(2, [](WorkQueue queue) {
    Full full(queue, RejectionPolicy::block(5s));
    stallForAnHour(full);
    Producer early(full);
    full.clock->advance(5s - 1ns);
    BOOST_TEST(!early.refusal.isDone());
    Producer late(full);
    full.clock->advance(1ns);
    BOOST_CHECK(early.refusal.get() == Reason::saturated);
    full.pool.shutdown();
    BOOST_CHECK(late.refusal.get() == Reason::shutDown);
    full.clock->advance(1h);
  });
}

BOOST_AUTO_TEST_CASE(block_throws_on_the_pools_own_thread) {
  ThreadPoolExecutor pool(
      {.corePoolSize = 1, .queue = WorkQueue::handoff(), .rejection = RejectionPolicy::block()});
  BOOST_CHECK(pool.submit([&] { return refusalOf([&] { pool.execute(nothing); }); }).get() ==
              Reason::saturated);
}

BOOST_AUTO_TEST_CASE(a_handler_may_keep_run_or_drop_the_task) {
  Task kept;
  Full full(WorkQueue::handoff(), [&kept](Task task, Executor& pool) {
    if (!pool.tryExecute(std::move(task))) {
      kept = std::move(task);
    }
  });
  auto run = full.pool.submit([] { return 1; });
  BOOST_TEST(!run.isDone());
  kept();
  BOOST_TEST(run.get() == 1);
  const auto dropped = full.pool.submit(nothing);
  kept = nullptr;
  BOOST_TEST(dropped.isCancelled());
}

BOOST_AUTO_TEST_CASE(the_try_calls_bypass_the_policy_and_leave_the_task) {
  onEachQueueAndHandoff(1, [](WorkQueue queue) {
    Full full(queue, RejectionPolicy::callerRuns());
    int runs = 0;
    Task task = [&runs] { ++runs; };
    BOOST_TEST(!full.pool.tryExecute(std::move(task)));
    BOOST_TEST(!full.pool.trySubmit([&runs] { ++runs; }).has_value());
    BOOST_TEST(runs == 0);
    task();
    BOOST_TEST(runs == 1);
    BOOST_TEST(full.pool.stats().rejected == 2U);
  });
}

BOOST_AUTO_TEST_CASE(the_policy_can_change_while_the_pool_runs) {
  Full full(WorkQueue::handoff(), RejectionPolicy::abort());
  full.pool.setRejectedExecutionHandler(RejectionPolicy::discard());
  BOOST_CHECK(full.pool.getRejectedExecutionHandler() == RejectionPolicy::discard());
  BOOST_TEST(full.pool.submit(nothing).isCancelled());
}

BOOST_AUTO_TEST_SUITE_END()
