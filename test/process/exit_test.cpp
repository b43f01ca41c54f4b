#include <rota/rota.hpp>

#include <boost/test/unit_test.hpp>

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <optional>

#include "core/scope_exit.hpp"
#include "process/child.hpp"
#include "support/waiting.hpp"

BOOST_AUTO_TEST_SUITE(exiting)

using namespace rota;
using namespace rota::process;
using namespace std::chrono_literals;

using Scheduler = ScheduledThreadPoolExecutor;

void awaitShutdownOf(const ExecutorService& executor) {
  while (!executor.isShutdown()) {
    std::this_thread::yield();
  }
}

/// Leaves each with work to do, and each handing the other more for as long as it can.
void entangle(ThreadPoolExecutor& pool, Scheduler& scheduler) {
  // Through serial executors, which outlive their targets as a plain reference would not.
  const auto toPool = std::make_shared<SerialExecutor>(pool);
  const auto toScheduler = std::make_shared<SerialExecutor>(scheduler);
  const auto relay = [toPool, toScheduler] {
    toPool->execute([toScheduler] { toScheduler->execute([] {}); });
  };
  scheduler.scheduleAtFixedRate(relay, 0s, 100us);
  scheduler.scheduleAtFixedRate([] { say("daily"); }, 24h, 24h);
  scheduler.schedule([] { say("tomorrow"); }, std::chrono::system_clock::now() + 24h);
  while (pool.getCompletedTaskCount() < 3) {
    std::this_thread::yield();
  }
  pool.execute([&pool] {
    awaitShutdownOf(pool);
    say("finished");
  });
}

void ignore(const std::exception_ptr& /*error*/, const TaskInfo& /*task*/) {}

BOOST_AUTO_TEST_CASE(a_static_pool_may_outlive_a_static_scheduler) {
  const auto program = [] {
    static ThreadPoolExecutor pool({.corePoolSize = 2, .onError = ignore});
    static Scheduler scheduler({.corePoolSize = 2, .onError = ignore});
    entangle(pool, scheduler);
  };
  BOOST_TEST(transcriptOf(program) == "finished; exit 0");
}

BOOST_AUTO_TEST_CASE(a_static_scheduler_may_outlive_a_static_pool) {
  const auto program = [] {
    static Scheduler scheduler({.corePoolSize = 2, .onError = ignore});
    static ThreadPoolExecutor pool({.corePoolSize = 2, .onError = ignore});
    entangle(pool, scheduler);
  };
  BOOST_TEST(transcriptOf(program) == "finished; exit 0");
}

BOOST_AUTO_TEST_CASE(an_executor_works_after_statics_made_later_than_it_are_destroyed) {
  const auto program = [] {
    // Registered for destruction before anything of the library's is.
    static std::optional<Scheduler> scheduler;
    static const detail::ScopeExit lastWords([] {
      scheduler->schedule([] { say("timer"); }, std::chrono::system_clock::now() + 1ms).get();
      Promise<void> silent;
      const auto recover = [](const std::exception_ptr&) { say("timeout"); };
      silent.getFuture().orTimeout(1ms).exceptionally(*scheduler, recover).get();
    });
    scheduler.emplace();
    scheduler->schedule([] {}, std::chrono::system_clock::now()).orTimeout(1h).get();
    scheduler->schedule([] {}, 1h).cancel();
  };
  BOOST_TEST(transcriptOf(program) == "timer; timeout; exit 0");
}

BOOST_AUTO_TEST_CASE(statics_that_outlive_their_pool_find_it_shut_down) {
  const auto program = [] {
    static std::optional<SerialExecutor> serial;
    static Future<void> delayed;
    static const detail::ScopeExit lastWords([] {
      say(delayed.isCancelled() ? "cancelled" : "pending");
      sayOutcomeOf([] { serial->submit([] {}).get(); });
    });
    static Scheduler scheduler;
    serial.emplace(scheduler);
    delayed = scheduler.schedule([] {}, 1h).orTimeout(2h);
  };
  BOOST_TEST(transcriptOf(program) == "cancelled; rejected: shut down; exit 0");
}

BOOST_AUTO_TEST_CASE(exit_does_not_wait_for_executors_that_it_does_not_destroy) {
  const auto program = [] {
    test::Gate never;
    Scheduler scheduler({.corePoolSize = 3, .onError = ignore});
    const Future<void> stuck = scheduler.submit(never.task()).orTimeout(1h);
    // This one goes on using the library while the statics are destroyed.
    std::atomic<int> laps = 0;
    scheduler.execute([&scheduler, &laps] {
      for (;; ++laps) {
        scheduler.schedule([] {}, 50us)
            .orTimeout(50us)
            .then([](Future<void> done) { return done.isDone(); })
            .wait();
      }
    });
    while (laps < 3) {
      std::this_thread::yield();
    }
    std::exit(3);  // NOLINT(concurrency-mt-unsafe): the case under test.
  };
  BOOST_TEST(transcriptOf(program) == "exit 3");
}

BOOST_AUTO_TEST_CASE(exit_waits_for_the_running_tasks_of_a_static_pool) {
  const auto program = [] {
    static ThreadPoolExecutor pool({.corePoolSize = 1, .terminated = [] { say("terminated"); }});
    pool.execute([] {
      awaitShutdownOf(pool);
      say("finished");
    });
    std::exit(3);  // NOLINT(concurrency-mt-unsafe): the case under test.
  };
  BOOST_TEST(transcriptOf(program) == "finished; terminated; exit 3");
}

/// Blocks the main thread once the gate has let the task go.
[[noreturn]] void leaveExitTo(test::Gate& gate) {
  gate.open();
  for (;;) {
    pause();
  }
}

BOOST_AUTO_TEST_CASE(a_task_may_call_exit_and_so_destroy_its_own_static_executors) {
  const auto program = [] {
    test::Gate gate;
    static ThreadPoolExecutor pool({.corePoolSize = 1});
    static TaskScope scope(pool);
    static SerialExecutor serial(scope);
    serial.execute([&gate] {
      gate.pass();
      std::exit(4);  // NOLINT(concurrency-mt-unsafe): the case under test.
    });
    serial.execute([] { say("too late"); });
    leaveExitTo(gate);
  };
  BOOST_TEST(transcriptOf(program) == "exit 4");
}

BOOST_AUTO_TEST_CASE(a_job_may_call_exit_and_so_destroy_its_own_static_scheduler) {
  const auto program = [] {
    test::Gate gate;
    static Scheduler scheduler({.corePoolSize = 1});
    const auto quit = [&gate] {
      gate.pass();
      std::exit(5);  // NOLINT(concurrency-mt-unsafe): the case under test.
    };
    scheduler.scheduleAtFixedRate(quit, 0s, 1ms);
    leaveExitTo(gate);
  };
  BOOST_TEST(transcriptOf(program) == "exit 5");
}

BOOST_AUTO_TEST_CASE(a_thread_local_pool_is_closed_as_its_thread_ends) {
  const auto program = [] {
    ThreadPoolExecutor outer({.corePoolSize = 1});
    outer.execute([] {
      thread_local ThreadPoolExecutor inner({.corePoolSize = 1});
      inner.pause();
      inner.execute([] { say("inner"); });
    });
    outer.close();
    say("closed");
  };
  BOOST_TEST(transcriptOf(program) == "inner; closed; exit 0");
}

BOOST_AUTO_TEST_SUITE_END()
