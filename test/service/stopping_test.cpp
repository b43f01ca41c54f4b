// Scopes, serial executors and waits at the moment when work is refused or stopped.

#include <rota/service/completion_service.hpp>
#include <rota/service/serial_executor.hpp>
#include <rota/service/task_scope.hpp>
#include <rota/testing.hpp>

#include <atomic>
#include <functional>

#include "pool/support.hpp"
#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(stopping)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

using Action = std::function<void()>;

// The pool is let go in the middle of shutdownNow(), by the first capture that it destroys.
BOOST_AUTO_TEST_CASE(a_scope_starts_nothing_after_shutdown_now) {
  for (const bool nested : {false, true}) {
    std::atomic<int> started{0};
    std::atomic<bool> resumed{false};
    ThreadPoolExecutor pool({.corePoolSize = 1});
    const Action letThePoolRun = [&] {
      if (!resumed.exchange(true)) {
        pool.resume();
        pool.awaitIdle(patience);
      }
    };
    TaskScope outer(pool);
    TaskScope inner(outer);
    pool.pause();
    for (int i = 0; i < 10; ++i) {
      (nested ? inner : outer).execute([&, capture = onDestruction(letThePoolRun)] { ++started; });
    }
    outer.shutdownNow();
    pool.resume();
    inner.awaitIdle();
    outer.awaitIdle();
    BOOST_TEST(resumed);
    BOOST_TEST(started == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_stop_that_another_sets_off_still_cancels_what_is_left_of_an_inner_scope) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  TaskScope outer(pool);
  TaskScope inner(outer);
  pool.pause();
  const auto older = inner.submit([] {});
  bool olderWasCancelled = false;
  const Action stopAgain = [&] {
    outer.shutdownNow();
    olderWasCancelled = older.isCancelled();
  };
  inner.execute([capture = onDestruction(stopAgain)] {});
  outer.shutdownNow();
  pool.resume();
  BOOST_TEST(olderWasCancelled);
}

BOOST_AUTO_TEST_CASE(a_task_that_a_scope_stops_through_a_serial_executor_is_not_reported) {
  Reports reports;
  std::atomic<bool> ran{false};
  ThreadPoolExecutor pool({.corePoolSize = 1, .onError = reports.handler()});
  const Action letThePoolRun = [&] {
    pool.resume();
    pool.awaitIdle(patience);
  };
  TaskScope scope(pool);
  SerialExecutor serial(scope);
  pool.pause();
  serial.execute([&] { ran = true; });
  scope.execute([capture = onDestruction(letThePoolRun)] {});
  scope.shutdownNow();
  pool.close();
  BOOST_TEST(!ran);
  BOOST_TEST(reports.size() == 0U);
}

BOOST_AUTO_TEST_CASE(a_task_that_a_users_executor_refuses_to_a_scope_can_still_be_run) {
  struct Refusing : Executor {
    void execute(Task /*task*/) override { throw RejectedExecution("mine", Reason::saturated); }
  } refusing;
  TaskScope scope(refusing);
  TaskScope inner(scope);
  for (TaskScope* each : {&scope, &inner}) {
    const auto runs = std::make_shared<int>(0);
    Task task = [runs] { ++*runs; };
    BOOST_TEST(!each->tryExecute(std::move(task)));
    // NOLINTBEGIN(bugprone-use-after-move): it was refused.
    BOOST_REQUIRE(task);
    task();
    // NOLINTEND(bugprone-use-after-move)
    BOOST_TEST(*runs == 1);
    BOOST_TEST(each->awaitIdle(0s));
  }
}

BOOST_AUTO_TEST_CASE(a_task_that_owns_a_serial_executor_ends_while_the_returned_tasks_are_kept) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    Gate gate;
    ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
    pool.execute([&] {
      SerialExecutor serial(pool);
      serial.execute(nothing);
      serial.execute(nothing);
      gate.passUninterrupted();
    });
    BOOST_TEST(gate.awaitArrivals(1));
    const std::vector<Task> kept = pool.shutdownNow();
    gate.open();
    BOOST_TEST(pool.awaitTermination(patience));
  });
}

/// Calls `wait` in a destructor, as a task that has been cancelled unwinds. It is given a pool, and
/// a task that takes a second there.
void expectNoThrowWhileUnwinding(const std::function<void(ExecutorService&, const Action&)>& wait) {
  Log<std::string> log;
  Gate gate;
  const auto clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor other({.corePoolSize = 1, .clock = clock});
  TaskScope scope(other);
  ThreadPoolExecutor pool({.corePoolSize = 1, .clock = clock});
  const Action cleanUp = [&] {
    try {
      wait(scope, [] { this_task::sleepFor(1s); });
      log.add("returned");
    } catch (...) {
      log.add("threw");
    }
  };
  const auto task = pool.submit(Action([&] {
    try {
      const auto guard = onDestruction(cleanUp);
      gate.passUninterrupted();
      throw Fault(1);
    } catch (const Fault&) {
      log.add(this_task::stopRequested() ? "still stopping" : "no longer stopping");
    }
  }));
  BOOST_TEST(gate.awaitArrivals(1));
  task.cancel();
  gate.open();
  clock->advance(1s);
  task.awaitStopped();
  const std::vector<std::string> expected{"returned", "still stopping"};
  BOOST_TEST(log.entries() == expected, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_wait_for_a_future_throws_no_interrupt_while_the_stack_unwinds) {
  expectNoThrowWhileUnwinding([](ExecutorService& e, const Action& slow) { e.submit(slow).get(); });
  expectNoThrowWhileUnwinding(
      [](ExecutorService& e, const Action& slow) { e.submit(slow).wait(); });
}

BOOST_AUTO_TEST_CASE(await_idle_throws_no_interrupt_while_the_stack_unwinds) {
  expectNoThrowWhileUnwinding([](ExecutorService& scope, const Action& slow) {
    scope.execute(slow);
    scope.awaitIdle();
  });
}

BOOST_AUTO_TEST_CASE(take_throws_no_interrupt_while_the_stack_unwinds) {
  expectNoThrowWhileUnwinding([](ExecutorService& e, const Action& slow) {
    CompletionService<void> done(e);
    done.submit(slow);
    done.take().get();
  });
}

BOOST_AUTO_TEST_CASE(sleep_for_does_not_throw_cancelled_while_the_stack_unwinds) {
  expectNoThrowWhileUnwinding([](ExecutorService&, const Action& slow) { slow(); });
}

BOOST_AUTO_TEST_SUITE_END()
