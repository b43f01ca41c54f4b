// Each call is made again and again, with memory running out one allocation later each time, on
// the caller's thread or on the executor's, until it has all that it needs.

#include <rota/rota.hpp>

#include <boost/test/unit_test.hpp>

#include "faults/fixtures.hpp"
#include "faults/heap.hpp"
#include "support/log.hpp"

BOOST_AUTO_TEST_SUITE(allocation_failures)

using namespace rota;
using namespace rota::faults;
using namespace std::chrono_literals;

using Scheduler = ScheduledThreadPoolExecutor;
/// Returns the future that depends on the probe, or an invalid one if there is none.
using Call = Future<int> (*)(Scheduler&, const Probe&);

struct Conditions {
  WorkQueue queue;
  bool started;    ///< Whether the worker exists already.
  bool elaborate;  ///< Whether the options that cost allocations are on.
  Shortage::Length length;
};

ScheduledOptions optionsFor(const Conditions& conditions) {
  ScheduledOptions options{.name = "a name too long for a small string",
                           .corePoolSize = 1,
                           .queue = conditions.queue,
                           .rejection = RejectionPolicy::block(),
                           .onError = [](const std::exception_ptr&, const TaskInfo&) {}};
  if (conditions.elaborate) {
    options.timeTasks = true;
    options.decorate = [](Task task) -> Task { return [inner = std::move(task)] { inner(); }; };
    options.beforeExecute = [](const TaskInfo&) {};
  }
  return options;
}

bool isForWantOfMemory(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const RejectedExecution& rejection) {
    return rejection.reason() == RejectedExecution::Reason::noThread;
  } catch (...) {
    return test::holds<std::bad_alloc>(error);
  }
}

/// Returns whether memory ran out.
bool tryWith(std::int64_t granted, const Conditions& conditions, Call call, bool failureIsClean) {
  const Probe probe;
  Scheduler pool(optionsFor(conditions));
  if (conditions.started) {
    pool.prestartCoreThread();
  }
  Future<int> future;
  std::exception_ptr thrown;
  bool settled = false;
  bool struck = false;
  // On a new thread, since one that has made many futures no longer asks operator new for them.
  std::thread([&] {
    const Shortage shortage(granted, conditions.length);
    try {
      future = call(pool, probe);
    } catch (...) {
      thrown = std::current_exception();
    }
    settled = (!future.valid() || becomesReady(future)) && pool.awaitIdle(test::patience);
    struck = shortage.struck();
  }).join();
  BOOST_TEST_REQUIRE(settled);
  BOOST_TEST_REQUIRE(goesOn(pool));

  std::exception_ptr failure = thrown;
  try {
    BOOST_TEST((!future.valid() || future.get() == Probe::answer));
  } catch (...) {
    failure = std::current_exception();
  }
  if (!failure) {
    BOOST_TEST(probe.runs() == 1);
  } else {
    BOOST_TEST(struck);
    BOOST_TEST(isForWantOfMemory(failure));
    BOOST_TEST(probe.runs() <= (thrown && failureIsClean ? 0 : 1));
  }
  BOOST_TEST(test::eventually([&] { return probe.isOnlyCopy(); }));
  return struck;
}

void sweep(const Conditions& conditions, Call call, bool failureIsClean) {
  for (std::int64_t granted = 0;; ++granted) {
    BOOST_TEST_CONTEXT("queue kind " << static_cast<int>(conditions.queue.kind()) << ", started "
                                     << conditions.started << ", elaborate " << conditions.elaborate
                                     << ", lasting " << static_cast<int>(conditions.length)
                                     << ", allocations granted " << granted) {
      if (!tryWith(granted, conditions, call, failureIsClean)) {
        BOOST_TEST((granted > 0 || conditions.started));
        return;
      }
    }
  }
}

/// `failureIsClean`: it is one call of the library's, so if that throws the probe must never run.
void atEachAllocation(Call call, bool failureIsClean = true) {
  for (const auto length : {Shortage::Length::brief, Shortage::Length::lasting}) {
    for (const WorkQueue& queue : everyQueue(4)) {
      sweep({queue, true, false, length}, call, failureIsClean);
    }
    sweep({WorkQueue(), false, false, length}, call, failureIsClean);
    sweep({WorkQueue(), true, true, length}, call, failureIsClean);
  }
}

/// Calls `attach` on a pending future, and then completes that, while memory is still short.
Future<int> following(const std::function<Future<int>(Future<int>)>& attach) {
  Promise<int> promise;
  Future<int> result = attach(promise.getFuture());
  promise.setValue(0);
  return result;
}

BOOST_AUTO_TEST_CASE(execute_throws_or_runs_the_task) {
  atEachAllocation([](Scheduler& pool, const Probe& probe) {
    pool.execute(probe);
    return Future<int>();
  });
}

BOOST_AUTO_TEST_CASE(execute_of_a_large_named_task_throws_or_runs_it) {
  atEachAllocation([](Scheduler& pool, const Probe& probe) {
    pool.execute({.name = "a name too long for a small string"},
                 [probe, ballast = std::array<int, 64>()] { return probe() + ballast[0]; });
    return Future<int>();
  });
}

BOOST_AUTO_TEST_CASE(submit_throws_or_completes_the_future) {
  atEachAllocation([](Scheduler& pool, const Probe& probe) { return pool.submit(probe); });
}

BOOST_AUTO_TEST_CASE(schedule_throws_or_completes_the_future) {
  atEachAllocation([](Scheduler& pool, const Probe& probe) -> Future<int> {
    return pool.schedule(probe, 100us);
  });
}

BOOST_AUTO_TEST_CASE(a_job_is_refused_or_repeats_or_ends_with_the_error) {
  atEachAllocation(
      [](Scheduler& pool, const Probe& probe) {
        const auto thirdTimeLucky = [probe, runs = 0]() mutable {
          if (++runs == 3) {
            probe();
            throw Fault();
          }
        };
        Future<void> job = pool.scheduleAtFixedRate(thirdTimeLucky, 0s, 50us, {.timeout = 1h});
        try {
          job.get();
        } catch (const Fault&) {
          return Future<int>();
        }
        throw std::logic_error("the job ended with no error");
      },
      false);
}

BOOST_AUTO_TEST_CASE(a_continuation_throws_or_completes_its_future) {
  atEachAllocation([](Scheduler& pool, const Probe& probe) {
    return following([&](Future<int> source) {
      return source.thenApply(pool, [probe](int) { return probe(); });
    });
  });
}

BOOST_AUTO_TEST_CASE(a_composed_continuation_throws_or_completes_its_future) {
  atEachAllocation([](Scheduler& pool, const Probe& probe) {
    return following([&](Future<int> source) {
      return source.thenCompose([&pool, probe](int) { return pool.submit(probe); });
    });
  });
}

BOOST_AUTO_TEST_CASE(combinators_and_timeouts_throw_or_complete_their_future) {
  atEachAllocation(
      [](Scheduler& pool, const Probe& probe) {
        return following([&](Future<int> other) {
          return whenAll(pool.submit(probe).orTimeout(1h), std::move(other))
              .thenApply([](std::tuple<int, int> both) { return std::get<0>(both); });
        });
      },
      false);
}

BOOST_AUTO_TEST_CASE(a_bulk_call_throws_or_completes_its_future) {
  atEachAllocation(
      [](Scheduler& pool, const Probe& probe) { return pool.invokeAny(std::array{probe}, 1h); });
}

BOOST_AUTO_TEST_CASE(a_scope_and_a_serial_executor_lose_nothing) {
  atEachAllocation([](Scheduler& pool, const Probe& probe) {
    TaskScope scope(pool);
    SerialExecutor serial(scope);
    serial.submit(Probe());
    return serial.submit(probe);
  });
}

BOOST_AUTO_TEST_CASE(a_worker_that_waits_throws_or_gets_the_result) {
  atEachAllocation([](Scheduler& pool, const Probe& probe) {
    pool.setRejectedExecutionHandler(RejectionPolicy::callerRuns());
    const auto outer = [&pool, probe] { return pool.invokeAny(probe).get(); };
    return pool.submit(outer);
  });
}

BOOST_AUTO_TEST_CASE(a_worker_that_ends_a_scope_needs_no_memory_to_wait_for_it) {
  atEachAllocation([](Scheduler& pool, const Probe& probe) {
    pool.setRejectedExecutionHandler(RejectionPolicy::callerRuns());
    return pool.submit([&pool, probe] {
      TaskScope scope(pool);
      Future<int> result = scope.submit(probe);
      scope.close();
      return result.get();
    });
  });
}

BOOST_AUTO_TEST_CASE(a_queue_that_cannot_grow_keeps_what_it_has) {
  for (const WorkQueue& queue : {WorkQueue::segmented(), WorkQueue::lockFree(), WorkQueue::locked(),
                                 WorkQueue::priority()}) {
    const Probe probe;
    ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
    pool.prestartCoreThread();
    pool.pause();
    int accepted = 0;
    int failures = 0;
    constexpr int offered = 1500;
    for (int task = 0; task < offered; ++task) {
      for (std::int64_t granted = 0; accepted == task; ++granted) {
        const Shortage shortage(granted, Shortage::Length::lasting);
        try {
          pool.execute(probe);
          ++accepted;
        } catch (const std::bad_alloc&) {
          ++failures;
        }
      }
    }
    BOOST_TEST(failures > 0);
    BOOST_TEST(pool.getQueue().size() == static_cast<std::size_t>(accepted));
    pool.resume();
    BOOST_TEST(goesOn(pool));
    BOOST_TEST(probe.runs() == accepted);
  }
}

BOOST_AUTO_TEST_CASE(cancelling_and_destroying_need_no_memory) {
  const Probe probe;
  auto pool = std::make_unique<Scheduler>(ScheduledOptions{.corePoolSize = 2});
  auto scope = std::make_unique<TaskScope>(*pool);
  pool->pause();
  const Future<int> queued = pool->submit(probe).orTimeout(1h);
  const Future<int> scoped = scope->submit(probe);
  const Future<int> delayed = pool->schedule(probe, 1h);
  const Future<void> job = pool->scheduleAtFixedRate(probe, 1h, 1h);
  {
    const Shortage shortage(0, Shortage::Length::lasting);
    queued.cancel();
    scope.reset();
    pool.reset();
  }
  BOOST_TEST((queued.isCancelled() && scoped.isCancelled()));
  BOOST_TEST((delayed.isCancelled() && job.isCancelled()));
  BOOST_TEST(probe.runs() == 0);
  BOOST_TEST(probe.isOnlyCopy());
}

BOOST_AUTO_TEST_CASE(shutdown_now_throws_or_accounts_for_every_task) {
  bool struck = true;
  for (std::int64_t granted = 0; struck; ++granted) {
    Scheduler pool({.corePoolSize = 1});
    pool.pause();
    const Future<int> queued = pool.submit(Probe());
    const Future<int> delayed = pool.schedule(Probe(), 1h);
    try {
      const Shortage shortage(granted, Shortage::Length::lasting);
      pool.shutdownNow();
      struck = shortage.struck();
    } catch (const std::bad_alloc&) {
      pool.shutdownNow();
    }
    BOOST_TEST((queued.isCancelled() && delayed.isCancelled()));
    BOOST_TEST(pool.awaitTermination(test::patience));
  }
}

BOOST_AUTO_TEST_SUITE_END()
