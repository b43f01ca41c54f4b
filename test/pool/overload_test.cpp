// One executor's overload never stalls a timeout, or a thread that did not itself submit to it.

#include <rota/service/scheduled_thread_pool_executor.hpp>
#include <rota/service/serial_executor.hpp>
#include <rota/service/task_scope.hpp>
#include <rota/testing.hpp>

#include <atomic>
#include <stop_token>
#include <thread>

#include "pool/support.hpp"
#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(overload)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

using Action = std::function<void()>;

/// A pool with no worker free and no room, beside an idle one on a manual clock.
struct Jam {
  Jam(WorkQueue queue, const RejectionPolicy& policy)
      : full({.corePoolSize = 1, .queue = queue, .rejection = policy}) {
    occupy(full, gate);
    for (std::size_t i = 0; i < queue.capacity(); ++i) {
      full.execute(nothing);
    }
  }
  ~Jam() { gate.open(); }

  Future<int> stepAfter(Future<int> source, Executor& executor) {
    return source.then(executor, [this](const Future<int>&) { return ++runs; });
  }

  /// Fails with `TimedOut` on the timeout thread of the manual clock.
  Future<int> timingOutAfter(Duration timeout) {
    return other.schedule(std::function<int()>([] { return 0; }), 1h).orTimeout(timeout);
  }

  /// Checks that what was given to the full pool has yet to run, and that it then does.
  void expectOneRunOnceThereIsRoom() {
    BOOST_TEST(runs == 0);
    gate.open();
    BOOST_TEST(full.awaitIdle(patience));
    BOOST_TEST(runs == 1);
  }

  std::atomic<int> runs{0};
  Gate gate;
  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor full;
  ScheduledThreadPoolExecutor other{{.corePoolSize = 1, .clock = clock}};
};

void underBothPolicies(WorkQueue queue, const std::function<void(Jam&)>& check) {
  for (const auto& [name, policy] : {std::pair("callerRuns", RejectionPolicy::callerRuns()),
                                     std::pair("block", RejectionPolicy::block())}) {
    BOOST_TEST_CONTEXT("under " << name) {
      Jam jam(queue, policy);
      check(jam);
    }
  }
}

void inEachJam(const std::function<void(Jam&)>& check) {
  onEachQueueAndHandoff(1, [&](WorkQueue queue) { underBothPolicies(queue, check); });
}

BOOST_AUTO_TEST_CASE(a_step_after_a_timeout_is_queued_and_later_timeouts_fire) {
  inEachJam([](Jam& jam) {
    const auto step = jam.stepAfter(jam.timingOutAfter(1s), jam.full);
    auto unrelated = jam.timingOutAfter(2s);
    jam.clock->advance(2s);
    BOOST_TEST(unrelated.isDone());
    jam.expectOneRunOnceThereIsRoom();
    BOOST_CHECK_THROW(resultOf(std::move(unrelated)), TimedOut);
  });
}

BOOST_AUTO_TEST_CASE(a_step_after_another_pools_task_is_queued_and_that_pool_goes_on) {
  inEachJam([](Jam& jam) {
    const std::function<int()> source = [] { return 0; };
    const auto step = jam.stepAfter(jam.other.schedule(source, 1s), jam.full);
    const auto next = jam.other.schedule(source, 2s);
    jam.clock->advance(2s);
    BOOST_TEST(next.isDone());
    jam.expectOneRunOnceThereIsRoom();
  });
}

BOOST_AUTO_TEST_CASE(so_is_a_step_on_a_scope_or_a_serial_executor_over_the_full_pool) {
  for (const bool inOrder : {false, true}) {
    inEachJam([&](Jam& jam) {
      TaskScope scope(jam.full);
      SerialExecutor serial(jam.full);
      Executor& executor = inOrder ? static_cast<Executor&>(serial) : scope;
      const auto step = jam.stepAfter(jam.timingOutAfter(1s), executor);
      jam.clock->advance(1s);
      jam.expectOneRunOnceThereIsRoom();
    });
  }
}

BOOST_AUTO_TEST_CASE(whoever_sets_a_promise_neither_runs_its_step_nor_waits_for_room) {
  const auto check = [](Jam& jam) {
    Promise<int> source;
    const auto step = jam.stepAfter(source.getFuture(), jam.full);
    source.setValue(0);
    jam.expectOneRunOnceThereIsRoom();
  };
  onEachQueue(1, [&](WorkQueue queue) { underBothPolicies(queue, check); });
  Jam handoff(WorkQueue::handoff(), RejectionPolicy::block());
  check(handoff);
}

BOOST_AUTO_TEST_CASE(but_a_users_thread_runs_the_step_of_a_hand_off_pool_under_caller_runs) {
  Jam jam(WorkQueue::handoff(), RejectionPolicy::callerRuns());
  Promise<int> source;
  const auto step = jam.stepAfter(source.getFuture(), jam.full);
  source.setValue(0);
  BOOST_TEST(jam.runs == 1);
}

BOOST_AUTO_TEST_CASE(what_is_submitted_from_the_timeout_thread_is_queued) {
  inEachJam([](Jam& jam) {
    const auto handled = jam.timingOutAfter(1s).then(
        [&](const Future<int>&) { jam.full.execute([&] { ++jam.runs; }); });
    jam.clock->advance(1s);
    BOOST_TEST(handled.isDone());
    jam.expectOneRunOnceThereIsRoom();
  });
}

BOOST_AUTO_TEST_CASE(what_is_submitted_as_a_job_times_out_is_queued) {
  inEachJam([](Jam& jam) {
    // It outlives the run, which might otherwise wake and remove it before it is called.
    std::optional<std::stop_callback<Action>> cleanUp;
    ScheduledThreadPoolExecutor jobs(
        {.corePoolSize = 1, .clock = jam.clock, .onError = [](auto&&...) {}});
    const Action run = [&] {
      cleanUp.emplace(this_task::stopToken(), [&] { jam.full.execute([&] { ++jam.runs; }); });
      this_task::sleepFor(1h);
    };
    const auto job = jobs.scheduleWithFixedDelay(run, 0s, 1h, {.timeout = 1s});
    jam.clock->advance(1s);
    BOOST_TEST(job.isDone());
    jam.expectOneRunOnceThereIsRoom();
  });
}

BOOST_AUTO_TEST_CASE(a_step_on_a_ready_future_meets_the_policy) {
  Jam runsHere(WorkQueue::segmented(1), RejectionPolicy::callerRuns());
  BOOST_TEST(runsHere.stepAfter(readyWith(0), runsHere.full).isDone());
  BOOST_TEST(runsHere.runs == 1);
  Jam impatient(WorkQueue::segmented(1), RejectionPolicy::block(0s));
  BOOST_CHECK_THROW(resultOf(impatient.stepAfter(readyWith(0), impatient.full)), RejectedExecution);
}

BOOST_AUTO_TEST_CASE(the_other_policies_keep_their_meaning_for_a_late_step) {
  const auto lateStep = [](Jam& jam) {
    auto step = jam.stepAfter(jam.timingOutAfter(1s), jam.full);
    jam.clock->advance(1s);
    return step;
  };
  Jam aborting(WorkQueue::segmented(1), RejectionPolicy::abort());
  BOOST_CHECK_THROW(resultOf(lateStep(aborting)), RejectedExecution);
  Jam discarding(WorkQueue::segmented(1), RejectionPolicy::discard());
  BOOST_TEST(lateStep(discarding).isCancelled());
  Jam replacing(WorkQueue::segmented(1), RejectionPolicy::discardOldest());
  const auto step = lateStep(replacing);
  BOOST_TEST(replacing.full.stats().discarded == 1U);
  replacing.expectOneRunOnceThereIsRoom();
}

/// A pool that blocks its producers, and another whose task is one.
struct Blocking {
  explicit Blocking(WorkQueue queue)
      : full({.corePoolSize = 1,
              .queue = queue,
              .rejection = RejectionPolicy::block(),
              .clock = clock}) {
    full.pause();
    full.execute(nothing);
  }
  ~Blocking() { full.resume(); }

  Future<void> blockedIn(const Action& call) {
    auto producer = producers.submit(call);
    clock->advance(0s);
    BOOST_TEST(!producer.isDone());
    return producer;
  }

  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor full;
  ThreadPoolExecutor producers{{.corePoolSize = 1, .clock = clock}};
};

BOOST_AUTO_TEST_CASE(a_blocked_bulk_call_returns_at_its_timeout) {
  onEachQueue(1, [](WorkQueue queue) {
    const std::vector<Action> tasks(3, nothing);
    for (const bool all : {true, false}) {
      Blocking rig(queue);
      const auto producer = rig.blockedIn([&] {
        if (all) {
          rig.full.invokeAll(tasks, 1s).get();
        } else {
          rig.full.invokeAny(tasks, 1s).get_exception_ptr();
        }
      });
      rig.clock->advance(1s);
      BOOST_TEST(producer.isDone());
      BOOST_TEST(rig.full.getQueue().size() == 1U);
    }
  });
}

BOOST_AUTO_TEST_CASE(a_blocked_producer_returns_when_its_scope_cancels_the_task) {
  onEachQueue(1, [](WorkQueue queue) {
    Blocking rig(queue);
    TaskScope scope(rig.full);
    const auto producer = rig.blockedIn([&] { scope.submit(Action(nothing)); });
    scope.shutdownNow();
    rig.clock->advance(0s);
    BOOST_TEST(producer.isDone());
    rig.full.resume();
    producer.awaitStopped();
  });
}

BOOST_AUTO_TEST_SUITE_END()
