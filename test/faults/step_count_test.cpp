// Ten times the work costs about ten times as much, counted in the library's basic blocks.

#include <rota/rota.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>
#include <vector>

#include "core/chaos.hpp"
#include "core/steps.hpp"
#include "pool/support.hpp"
#include "support/scale.hpp"

#ifdef ROTA_CHAOS

BOOST_AUTO_TEST_SUITE(step_counts)

using namespace rota;
using namespace std::chrono_literals;

using Action = std::function<void()>;
using Futures = std::vector<Future<void>>;

const Action noWork = test::nothing;

/// A scheduler with one worker, on a manual clock. It starts paused, so that nothing spins.
struct Bench {
  Bench(WorkQueue queue, int count)
      : n(count), pool({.corePoolSize = 1, .queue = queue, .clock = clock}) {
    pool.pause();
  }

  void onWorker(const Action& body) {
    auto task = pool.submit(body);
    pool.resume();
    task.get();
  }

  /// `n` tasks, with priorities in no order.
  [[nodiscard]] Futures submitTo(ExecutorService& executor) const {
    Futures futures;
    for (int i = 0; i < n; ++i) {
      futures.push_back(executor.submit({.priority = i * 7919 % 101}, noWork));
    }
    return futures;
  }

  void times(const Action& operation) const {
    for (int i = 0; i < n; ++i) {
      operation();
    }
  }

  const int n;
  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  ScheduledThreadPoolExecutor pool;
};

using Work = std::function<void(Bench&)>;

std::uint64_t stepsOf(const Work& work, WorkQueue queue, int n) {
  detail::setChaos(1, 0);
  Bench bench(queue, n);
  detail::countSteps(true);
  const std::uint64_t before = detail::stepsTaken();
  work(bench);
  bench.pool.close();
  detail::countSteps(false);
  detail::setChaos(1, 256);
  return detail::stepsTaken() - before;
}

constexpr int few = test::scaled(200, 50);

/// The factor of two leaves room for a logarithm.
void expectLinear(const Work& work, WorkQueue queue = {}, int n = few) {
  const std::uint64_t small = stepsOf(work, queue, n);
  const std::uint64_t large = stepsOf(work, queue, 10 * n);
  BOOST_TEST_MESSAGE(small << " steps for " << n << ", and " << large << " for ten times that");
  BOOST_TEST(small > 0U, "the library is compiled with -fsanitize-coverage=trace-pc");
  BOOST_TEST(large <= 20 * small);
}

void expectLinearOnEachQueue(const Work& work, Size capacity = WorkQueue::unbounded) {
  test::onEachQueue(capacity, [&](WorkQueue queue) { expectLinear(work, queue); });
}

/// Visits each future once, from neither end. No count here is a multiple of the stride.
void scattered(Futures futures, const std::function<void(Future<void>&)>& visit) {
  for (std::size_t i = 0; i < futures.size(); ++i) {
    visit(futures[i * 7919 % futures.size()]);
  }
}

void cancel(Future<void>& future) {
  future.cancel();
}

void get(Future<void>& future) {
  future.get();
}

BOOST_AUTO_TEST_CASE(queueing_and_running) {
  expectLinearOnEachQueue([](Bench& b) { static_cast<void>(b.submitTo(b.pool)); });
}

BOOST_AUTO_TEST_CASE(cancelling_and_removing_queued_tasks) {
  expectLinearOnEachQueue([](Bench& b) {
    scattered(b.submitTo(b.pool), cancel);
    scattered(b.submitTo(b.pool), [&](Future<void>& f) { b.pool.remove(f.handle()); });
  });
}

BOOST_AUTO_TEST_CASE(inspecting_purging_and_draining_a_queue) {
  expectLinearOnEachQueue([](Bench& b) {
    const Futures queued = b.submitTo(b.pool);
    b.times([&] { static_cast<void>(b.pool.stats()); });
    static_cast<void>(b.pool.getQueue().snapshot());
    b.pool.purge();
    b.pool.shutdownNow();
  });
}

BOOST_AUTO_TEST_CASE(discarding_the_oldest_behind_timers_that_are_due) {
  expectLinearOnEachQueue(
      [](Bench& b) {
        b.pool.setRejectedExecutionHandler(RejectionPolicy::discardOldest());
        b.times([&] { b.pool.schedule(noWork, 0s); });
        static_cast<void>(b.submitTo(b.pool));
      },
      10);
}

BOOST_AUTO_TEST_CASE(setting_and_cancelling_timers_jobs_and_timeouts) {
  expectLinear([](Bench& b) {
    Futures futures;
    int i = 0;
    b.times([&] {
      const auto delay = 1ms * (1 + ++i * 7919 % 3001);
      futures.push_back(b.pool.schedule(noWork, delay).orTimeout(delay));
      futures.push_back(b.pool.scheduleAtFixedRate(noWork, delay, 1h));
    });
    scattered(std::move(futures), cancel);
  });
}

BOOST_AUTO_TEST_CASE(firing_timers_and_timeouts) {
  expectLinear([](Bench& b) {
    b.times([&] {
      static_cast<void>(
          b.pool.schedule(noWork, 1s).orTimeout(2s).exceptionally([](const std::exception_ptr&) {
          }));
    });
    b.clock->advance(2s);
  });
}

BOOST_AUTO_TEST_CASE(a_worker_waiting_for_each_of_its_tasks) {
  expectLinearOnEachQueue(
      [](Bench& b) { b.onWorker([&] { scattered(b.submitTo(b.pool), get); }); });
}

BOOST_AUTO_TEST_CASE(a_worker_waiting_for_all_of_its_tasks) {
  expectLinearOnEachQueue([](Bench& b) { b.onWorker([&] { whenAll(b.submitTo(b.pool)).get(); }); });
}

BOOST_AUTO_TEST_CASE(a_worker_waiting_for_a_chain_of_steps) {
  expectLinear([](Bench& b) {
    b.onWorker([&] {
      Future<void> end = b.pool.submit(noWork);
      b.times([&] { end = end.thenApply(b.pool, noWork); });
      end.get();
    });
  });
}

BOOST_AUTO_TEST_CASE(a_worker_waiting_for_a_compose_loop) {
  expectLinear([](Bench& b) {
    int left = b.n;
    std::function<Future<void>()> round;
    round = [&] {
      auto next = b.pool.submit(noWork);
      return --left == 0 ? std::move(next) : next.thenCompose(round);
    };
    b.onWorker([&] { round().get(); });
  });
}

BOOST_AUTO_TEST_CASE(a_worker_waiting_for_many_serial_executors) {
  expectLinear([](Bench& b) {
    b.onWorker([&] {
      std::vector<SerialExecutor> actors;
      Futures replies;
      b.times([&] {
        actors.emplace_back(b.pool).execute(noWork);
        replies.push_back(actors.back().submit(noWork));
      });
      whenAll(std::move(replies)).get();
    });
  });
}

BOOST_AUTO_TEST_CASE(a_worker_waiting_for_each_task_of_a_serial_executor) {
  expectLinear([](Bench& b) {
    b.onWorker([&] {
      SerialExecutor serial(b.pool);
      for (Future<void>& future : b.submitTo(serial)) {
        future.get();
      }
      whenAll(b.submitTo(serial)).get();
    });
  });
}

/// Runs `use` on a worker, first with the pool and then with a serial executor over it.
void expectLinearOnPoolAndLine(const std::function<void(Bench&, Executor&)>& use) {
  expectLinear([&](Bench& b) { b.onWorker([&] { use(b, b.pool); }); });
  expectLinear([&](Bench& b) {
    SerialExecutor serial(b.pool);
    b.onWorker([&] { use(b, serial); });
  });
}

BOOST_AUTO_TEST_CASE(a_worker_taking_each_result) {
  expectLinearOnPoolAndLine([](Bench& b, Executor& executor) {
    CompletionService<void> done(executor);
    b.times([&] { done.submit(noWork); });
    b.times([&] { done.take().get(); });
  });
}

BOOST_AUTO_TEST_CASE(a_worker_waiting_for_a_scope) {
  expectLinearOnPoolAndLine([](Bench& b, Executor& executor) {
    TaskScope scope(executor);
    static_cast<void>(b.submitTo(scope));
    scope.close();
  });
}

BOOST_AUTO_TEST_CASE(cancelling_the_tasks_of_a_scope) {
  expectLinearOnPoolAndLine([](Bench& b, Executor& executor) {
    TaskScope scope(executor);
    scattered(b.submitTo(scope), cancel);
    whenAll(b.submitTo(scope)).cancel();
    const Futures leftToTheDestructor = b.submitTo(scope);
  });
}

BOOST_AUTO_TEST_CASE(a_worker_waiting_for_a_line_that_another_worker_runs) {
  const Action slow = [] { this_task::sleepFor(1ms); };
  for (const bool taking : {false, true}) {
    expectLinear([&](Bench& b) {
      b.pool.setCorePoolSize(2);
      SerialExecutor serial(b.pool);
      TaskScope scope(serial);
      CompletionService<void> done(serial);
      b.times([&] { taking ? static_cast<void>(done.submit(slow)) : scope.execute(slow); });
      auto waiter = b.pool.submit(
          Action([&] { taking ? b.times([&] { done.take().get(); }) : scope.awaitIdle(); }));
      b.pool.resume();
      b.clock->advance(1ms * b.n);
      waiter.get();
    });
  }
}

// The waiter is woken for each of them, and must not look at all the others again.
BOOST_AUTO_TEST_CASE(a_worker_waiting_for_steps_whose_sources_come_one_by_one) {
  expectLinear([](Bench& b) {
    std::vector<Promise<void>> sources(static_cast<std::size_t>(b.n));
    Futures steps;
    for (Promise<void>& source : sources) {
      steps.push_back(source.getFuture().thenApply(b.pool, noWork));
    }
    auto waiter = b.pool.submit(Action([&] { whenAll(std::move(steps)).get(); }));
    b.pool.resume();
    for (Promise<void>& source : sources) {
      b.clock->advance(0s);
      source.setValue();
    }
    waiter.get();
  });
}

/// Each level waits for the next in a scope of its own, on `pool` or else on the scope above.
void nestScopes(Executor* pool, Executor& above, int left, const Action& bottom) {
  if (left == 0) {
    bottom();
    return;
  }
  TaskScope scope(pool != nullptr ? *pool : above);
  scope.submit(Action([&] { nestScopes(pool, scope, left - 1, bottom); })).get();
}

constexpr int shallow = 20;  // Ten times this fits any stack.

BOOST_AUTO_TEST_CASE(scopes_on_scopes) {
  expectLinear([](Bench& b) { b.onWorker([&] { nestScopes(nullptr, b.pool, b.n, noWork); }); }, {},
               shallow);
}

BOOST_AUTO_TEST_CASE(cancelling_nested_scopes) {
  for (const bool onEachOther : {false, true}) {
    expectLinear(
        [&](Bench& b) {
          const auto root = b.pool.submit(Action([&] {
            nestScopes(onEachOther ? nullptr : &b.pool, b.pool, b.n,
                       [] { this_task::sleepFor(1h); });
          }));
          b.pool.resume();
          b.clock->advance(0s);
          root.cancel();
          root.awaitStopped();
        },
        {}, shallow);
  }
}

BOOST_AUTO_TEST_SUITE_END()

#endif
