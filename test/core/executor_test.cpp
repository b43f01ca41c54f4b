#include <rota/core/executor.hpp>

#include <rota/core/errors.hpp>
#include <rota/core/this_task.hpp>
#include <rota/future/promise.hpp>

#include <boost/test/unit_test.hpp>

#include <memory>
#include <vector>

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

BOOST_AUTO_TEST_CASE(outside_a_task_no_stop_can_come) {
  BOOST_TEST(!this_task::stopRequested());
  BOOST_TEST(!this_task::stopToken().stop_possible());
}

BOOST_AUTO_TEST_SUITE_END()
