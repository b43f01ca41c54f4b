#include <rota/core/executor.hpp>

#include <rota/core/detail/executor_core.hpp>
#include <rota/core/errors.hpp>
#include <rota/core/this_task.hpp>
#include <rota/future/promise.hpp>

#include <boost/test/unit_test.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "support/waiting.hpp"

BOOST_AUTO_TEST_SUITE(users_executor)

using namespace rota;

/// Keeps up to two tasks for the test to run.
struct Tray : Executor {
  using Executor::execute;
  void execute(Task task) override {
    if (tasks.size() == 2) {
      throw RejectedExecution("tray", RejectedExecution::Reason::saturated);
    }
    tasks.push_back(std::move(task));
  }

  std::vector<Task> tasks;
};

Future<int> doubledOn(Executor& executor, Promise<int>& source) {
  return source.getFuture().thenApply(executor, [](int n) { return 2 * n; });
}

BOOST_AUTO_TEST_CASE(overriding_execute_gives_the_other_calls) {
  int runs = 0;
  Tray tray;
  tray.execute({.name = "named"}, [&runs] { ++runs; });
  BOOST_TEST(tray.tryExecute([&runs] { ++runs; }));
  BOOST_TEST(!tray.tryExecute([&runs] { ++runs; }));
  for (const Task& task : tray.tasks) {
    task();
  }
  BOOST_TEST(runs == 2);
}

BOOST_AUTO_TEST_CASE(a_continuation_is_run_dropped_or_rejected_as_it_decides) {
  Tray tray;
  std::vector<Future<int>> results;
  for (int i = 0; i < 3; ++i) {
    Promise<int> source;
    results.push_back(doubledOn(tray, source));
    source.setValue(21);
  }
  BOOST_TEST(!results[0].isDone());
  tray.tasks.at(0)();
  tray.tasks.clear();
  BOOST_TEST(results[0].get() == 42);
  BOOST_CHECK_THROW(results[1].get(), Cancelled);
  BOOST_CHECK_THROW(results[2].get(), RejectedExecution);
}

BOOST_AUTO_TEST_CASE(work_bound_to_a_destroyed_executor_is_rejected) {
  Promise<int> source;
  auto tray = std::make_unique<Tray>();
  Future<int> result = doubledOn(*tray, source);
  tray.reset();
  source.setValue(1);
  BOOST_CHECK_THROW(result.get(), RejectedExecution);
}

/// Gives its tasks to a function, and lets the test detach it.
struct Relay final : Executor {
  explicit Relay(std::function<void(Task)> to) : take(std::move(to)) {}
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() override { detach(); }

  using Executor::detach;
  void execute(Task task) override { take(std::move(task)); }

  std::function<void(Task)> take;
};

void runAtOnce(const Task& task) {
  task();
}

BOOST_AUTO_TEST_CASE(a_step_that_dies_with_its_executor_launches_nothing_into_it) {
  int calls = 0;
  auto relay =
      std::make_unique<Relay>([&calls, queue = std::make_shared<std::vector<Task>>()](Task task) {
        if (++calls == 1) {
          queue->push_back(std::move(task));
        }
      });
  Promise<int> broken;
  auto next = broken.getFuture().then(*relay, [](Future<int> /*done*/) {});
  Promise<int> source;
  auto first = source.getFuture().thenApply(
      *relay, [last = std::make_shared<Promise<int>>(std::move(broken))](int n) { return n; });
  source.setValue(1);
  relay.reset();  // Drops the first step, which breaks the promise that the next one waits for.
  BOOST_TEST(calls == 1);
  BOOST_TEST(first.isCancelled());
  BOOST_CHECK_THROW(next.get(), RejectedExecution);
}

BOOST_AUTO_TEST_CASE(work_is_rejected_whether_it_was_bound_before_or_after_detach) {
  for (const bool boundBefore : {true, false}) {
    Relay relay(runAtOnce);
    Promise<int> source;
    Future<int> result = boundBefore ? doubledOn(relay, source) : Future<int>();
    relay.detach();
    if (!boundBefore) {
      result = doubledOn(relay, source);
    }
    source.setValue(1);
    BOOST_CHECK_THROW(result.get(), RejectedExecution);
  }
}

BOOST_AUTO_TEST_CASE(detach_waits_for_a_call_on_another_thread) {
  test::Gate gate;
  Relay relay(runAtOnce);
  const auto core = detail::coreOf(relay);
  std::atomic<bool> returning = false;
  bool waited = false;
  std::jthread caller([&] { core->execute([&] { gate.pass(), returning = true; }); });
  BOOST_TEST(gate.awaitArrivals(1));
  std::jthread owner([&] { relay.detach(), waited = returning; });
  BOOST_TEST(test::eventually([&] { return !core->tryExecute([] {}); }));
  gate.open();
  owner.join();
  BOOST_TEST(waited);
}

BOOST_AUTO_TEST_CASE(detach_waits_neither_for_its_own_threads_calls_nor_for_one_that_threw) {
  struct Inline final : Executor {
    void execute(Task task) override { task(); }
  };
  auto own = std::make_unique<Inline>();
  const auto core = detail::coreOf(*own);
  std::jthread([&] {
    BOOST_CHECK_THROW(core->execute([] { throw std::range_error("task"); }), std::range_error);
  }).join();
  core->execute([&] { core->execute([&own] { own.reset(); }); });
  BOOST_TEST(!core->tryExecute([] {}));
}

BOOST_AUTO_TEST_CASE(the_child_of_a_fork_can_use_it_and_waits_for_no_call_of_the_parents) {
  test::Gate gate;
  Relay relay(runAtOnce);
  const auto core = detail::coreOf(relay);
  const std::jthread caller([&] { core->execute(gate.task()); });
  BOOST_TEST(gate.awaitArrivals(1));
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGALRM, SIG_DFL);
    alarm(static_cast<unsigned>(test::patience.count()));
    const bool tookBefore = core->tryExecute([] {});
    relay.detach();
    _exit(tookBefore && !core->tryExecute([] {}) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  gate.open();
  BOOST_TEST(status == 0);
}

BOOST_AUTO_TEST_CASE(outside_a_task_no_stop_can_come) {
  BOOST_TEST(!this_task::stopRequested());
  BOOST_TEST(!this_task::stopToken().stop_possible());
}

BOOST_AUTO_TEST_SUITE_END()
