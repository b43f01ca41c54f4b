#include <rota/service/task_scope.hpp>

#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(task_scopes)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

BOOST_AUTO_TEST_CASE(the_destructor_cancels_and_waits_until_every_task_has_returned) {
  Gate gate;
  bool queuedRan = false;
  bool stopped = false;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  std::optional<TaskScope> scope(std::in_place, pool);
  const auto running = scope->submit([&] {
    gate.passUninterrupted();
    stopped = this_task::stopRequested();
  });
  scope->execute([&] { queuedRan = true; });
  BOOST_REQUIRE(gate.awaitArrivals(1));

  ThreadPoolExecutor other({.corePoolSize = 1});
  auto destroyed = other.submit([&] { scope.reset(); });
  running.wait();
  BOOST_TEST(running.isCancelled());
  BOOST_CHECK(destroyed.wait_for(20ms) == boost::future_status::timeout);
  gate.open();
  resultOf(std::move(destroyed));
  BOOST_TEST(stopped);
  pool.close();
  BOOST_TEST(!queuedRan);
}

BOOST_AUTO_TEST_CASE(no_loser_or_capture_of_one_outlives_the_scope) {
  using Search = std::function<std::optional<int>()>;
  ThreadPoolExecutor pool({.corePoolSize = 3});
  for (int round = 0; round < 500; ++round) {
    const auto borrowed = std::make_shared<int>(round);
    {
      TaskScope scope(pool);
      auto hit = scope.invokeFirst(std::vector<Search>(4, [borrowed] { return *borrowed; }));
      BOOST_REQUIRE(hit.get() == round);
    }
    BOOST_REQUIRE(borrowed.use_count() == 1);
  }
}

BOOST_AUTO_TEST_CASE(close_waits_without_cancelling_and_then_rejects) {
  std::atomic<int> finished = 0;
  ThreadPoolExecutor pool({.corePoolSize = 2});
  TaskScope scope(pool);
  for (int i = 0; i < 100; ++i) {
    scope.execute([&] { ++finished; });
  }
  scope.close();
  BOOST_TEST(finished == 100);
  BOOST_TEST(scope.isTerminated());
  BOOST_CHECK_THROW(scope.submit(increment, 0), RejectedExecution);
  BOOST_TEST(!scope.trySubmit(increment, 0).has_value());
  BOOST_TEST(pool.submit(increment, 0).get() == 1);
}

BOOST_AUTO_TEST_CASE(cancelling_a_parent_prunes_the_scopes_beneath_it_and_nothing_else) {
  Gate gate;
  Gate bystanders;
  std::atomic<bool> lateChildCancelled = false;
  ThreadPoolExecutor pool({.corePoolSize = 4});
  Future<void> unscoped;
  const auto parent = pool.submit([&] {
    unscoped = pool.submit(bystanders.task());
    TaskScope children(pool);
    children.execute([&] {
      TaskScope grandchildren(pool);
      grandchildren.execute(gate.task());
      gate.passUninterrupted();
    });
    gate.passUninterrupted();
    lateChildCancelled = children.submit(increment, 0).isCancelled();
  });
  BOOST_REQUIRE(gate.awaitArrivals(3));
  parent.cancel();
  // Both owners are still held, so only the cancellation can have ended the grandchild.
  BOOST_TEST(eventually([&] { return pool.getCompletedTaskCount() == 1; }));
  gate.open();
  parent.awaitStopped();
  BOOST_TEST(lateChildCancelled);
  bystanders.open();
  BOOST_CHECK_NO_THROW(resultOf(std::move(unscoped)));
}

BOOST_AUTO_TEST_CASE(cancelling_a_parent_gently_leaves_its_scope_alone) {
  Gate gate;
  bool childFinished = false;
  ThreadPoolExecutor pool({.corePoolSize = 2});
  const auto parent = pool.submit([&] {
    TaskScope scope(pool);
    scope.submit(gate.task()).get();
    childFinished = true;
  });
  BOOST_REQUIRE(gate.awaitArrivals(1));
  parent.cancel(false);
  gate.open();
  parent.awaitStopped();
  BOOST_TEST(childFinished);
}

BOOST_AUTO_TEST_CASE(cancelling_a_child_spares_its_parent_and_its_siblings) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 2});
  auto spared = pool.submit([&] {
    TaskScope scope(pool);
    const auto child = scope.submit(gate.task());
    auto sibling = scope.submit(this_task::stopRequested);
    return gate.awaitArrivals(1) && child.cancel() && !sibling.get() && !this_task::stopRequested();
  });
  BOOST_TEST(resultOf(std::move(spared)));
}

BOOST_AUTO_TEST_CASE(a_scope_may_be_owned_by_the_task_that_pruning_destroys) {
  Gate gate;
  std::weak_ptr<TaskScope> watched;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  const auto parent = pool.submit([&] {
    auto scope = std::make_shared<TaskScope>(pool);
    watched = scope;
    scope->execute([scope] {});
    scope.reset();
    gate.passUninterrupted();
  });
  BOOST_REQUIRE(gate.awaitArrivals(1));
  parent.cancel();
  BOOST_TEST(watched.expired());
  gate.open();
}

BOOST_AUTO_TEST_CASE(work_is_rejected_once_the_scope_or_its_executor_is_gone) {
  Promise<int> promise;
  Future<int> late;
  std::optional<ThreadPoolExecutor> pool(std::in_place);
  TaskScope orphan(*pool);
  {
    TaskScope scope(*pool);
    late = promise.getFuture().thenApply(scope, increment);
  }
  promise.setValue(0);
  BOOST_CHECK_THROW(resultOf(std::move(late)), RejectedExecution);
  pool.reset();
  auto rejected = orphan.submit(increment, 0);
  BOOST_CHECK_THROW(resultOf(std::move(rejected)), RejectedExecution);
}

BOOST_AUTO_TEST_CASE(a_task_with_no_future_reports_its_exception_under_its_name) {
  Reports reports;
  ThreadPoolExecutor pool({.corePoolSize = 1, .onError = reports.handler()});
  TaskScope scope(pool);
  scope.execute({.name = "child"}, Failing{});
  pool.close();
  BOOST_REQUIRE(reports.size() == 1U);
  BOOST_TEST(holds<Fault>(reports.entries()[0].error));
  BOOST_TEST(reports.entries()[0].task.name == "child");
}

BOOST_AUTO_TEST_CASE(a_task_that_try_execute_refuses_can_still_be_run) {
  bool ran = false;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  TaskScope scope(pool);
  pool.shutdown();
  Task task = [&] { ran = true; };
  BOOST_TEST(!scope.tryExecute(std::move(task)));
  task();
  BOOST_TEST(ran);
}

BOOST_AUTO_TEST_SUITE_END()
