// No nesting of rota's own overflows a stack, though each thread here has only a small one.

#include <rota/service/completion_service.hpp>
#include <rota/service/serial_executor.hpp>
#include <rota/service/task_scope.hpp>
#include <rota/service/thread_pool_executor.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>
#include <memory>
#include <vector>

#include "support/futures.hpp"
#include "support/scale.hpp"

// Elsewhere a task has no second stack to go on with.
#if defined(__linux__) && !defined(ROTA_PORTABLE)

BOOST_AUTO_TEST_SUITE(depth)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

using Call = std::function<int()>;
/// Runs its second argument with the help of an executor, and waits for the result.
using Level = std::function<int(ExecutorService&, const Call&)>;

int byGet(ExecutorService& pool, const Call& inner) {
  return pool.submit(inner).get();
}

int byScope(ExecutorService& pool, const Call& inner) {
  TaskScope scope(pool);
  return byGet(scope, inner);
}

struct Deep {
  int descend(const Level& level, int left) {
    return left == 0 ? bottom() : 1 + level(pool, [&] { return descend(level, left - 1); });
  }

  Future<int> start(const Level& level) {
    return pool.submit(Call([this, level] { return descend(level, greatDepth); }));
  }

  /// Returns once the innermost task is asleep.
  Future<int> startAndSleep(const Level& level) {
    bottom = [] {
      this_task::sleepFor(1h);
      return 0;
    };
    auto root = start(level);
    clock->advance(0s);
    return root;
  }

  Call bottom = [] { return 0; };
  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor pool{{.corePoolSize = 1, .threadFactory = smallStacks(), .clock = clock}};
};

BOOST_FIXTURE_TEST_CASE(waits_for_futures_nest_to_any_depth, Deep) {
  BOOST_TEST(resultOf(start(byGet)) == greatDepth);
  BOOST_TEST(resultOf(start([](ExecutorService& e, const Call& inner) {
               return e.invokeAny(inner).get();
             })) == greatDepth);
}

BOOST_FIXTURE_TEST_CASE(waits_for_scopes_and_serial_executors_nest_to_any_depth, Deep) {
  const Level byAwaitIdle = [](ExecutorService& e, const Call& inner) {
    TaskScope scope(e);
    auto result = scope.submit(inner);
    scope.awaitIdle();
    return result.get();
  };
  const Level byDestructor = [](ExecutorService& e, const Call& inner) {
    auto result = SerialExecutor(e).submit(inner);
    return result.get();
  };
  BOOST_TEST(resultOf(start(byAwaitIdle)) == greatDepth);
  BOOST_TEST(resultOf(start(byDestructor)) == greatDepth);
}

BOOST_FIXTURE_TEST_CASE(take_nests_to_any_depth, Deep) {
  const Level byTake = [](ExecutorService& e, const Call& inner) {
    CompletionService<int> done(e);
    done.submit(inner);
    return done.take().get();
  };
  BOOST_TEST(resultOf(start(byTake)) == greatDepth);
}

BOOST_FIXTURE_TEST_CASE(inline_steps_nest_to_any_depth, Deep) {
  const Level byStep = [](ExecutorService&, const Call& inner) {
    return readyWith(0).thenApply([&](int) { return inner(); }).get();
  };
  BOOST_TEST(resultOf(start(byStep)) == greatDepth);
  int onUsersThread = 0;
  withLittleStack([&] { onUsersThread = descend(byStep, greatDepth); });
  BOOST_TEST(onUsersThread == greatDepth);
}

BOOST_FIXTURE_TEST_CASE(an_exception_comes_up_from_any_depth, Deep) {
  bottom = Failing{7};
  BOOST_TEST(faultOf(start(byScope)) == 7);
}

BOOST_FIXTURE_TEST_CASE(a_worker_waits_for_the_last_of_tasks_that_each_read_the_one_before, Deep) {
  const Call chain = [&] {
    auto last = pool.submit(bottom);
    for (int i = 0; i < greatDepth; ++i) {
      last = pool.submit([before = std::move(last)]() mutable { return before.get() + 1; });
    }
    return last.get();
  };
  BOOST_TEST(resultOf(pool.submit(chain)) == greatDepth);
}

BOOST_FIXTURE_TEST_CASE(cancelling_reaches_the_bottom_of_nested_scopes, Deep) {
  const auto root = startAndSleep(byScope);
  withLittleStack([&] { root.cancel(); });
  BOOST_TEST(pool.awaitIdle(patience));
}

BOOST_FIXTURE_TEST_CASE(shutdown_now_reaches_the_bottom_of_nested_waits, Deep) {
  const auto root = startAndSleep(byGet);
  withLittleStack([&] { pool.shutdownNow(); });
  BOOST_TEST(pool.awaitTermination(patience));
  BOOST_TEST(root.isCancelled());
}

int downScopesOnScopes(Executor& outer, int left) {
  if (left == 0) {
    return 0;
  }
  TaskScope scope(outer);
  return 1 + byGet(scope, [&] { return downScopesOnScopes(scope, left - 1); });
}

BOOST_FIXTURE_TEST_CASE(each_level_may_build_its_scope_on_its_parents, Deep) {
  const Call root = [&] { return downScopesOnScopes(pool, greatDepth); };
  BOOST_TEST(resultOf(pool.submit(root)) == greatDepth);
}

/// Builds executors one on another, runs a task on the top, has the lowest cancel a second, and
/// destroys them from the bottom up, so that the top one is the last to hold the rest.
template <class Layer>
void expectTowerToStand(Deep& deep) {
  int result = -1;
  bool cancelled = false;
  withLittleStack([&] {
    std::vector<Layer> tower;
    tower.reserve(greatDepth);
    tower.emplace_back(deep.pool);
    while (std::ssize(tower) < greatDepth) {
      tower.emplace_back(tower.back());
    }
    result = byGet(tower.back(), deep.bottom);
    deep.pool.awaitIdle();
    deep.pool.pause();
    const auto unstarted = tower.back().submit(deep.bottom);
    tower.front().shutdownNow();
    deep.pool.resume();
    unstarted.wait();
    cancelled = unstarted.isCancelled();
  });
  BOOST_TEST(result == 0);
  BOOST_TEST(cancelled);
}

BOOST_FIXTURE_TEST_CASE(a_tower_of_scopes_may_be_of_any_height, Deep) {
  expectTowerToStand<TaskScope>(*this);
}

BOOST_FIXTURE_TEST_CASE(a_tower_of_serial_executors_may_be_of_any_height, Deep) {
  expectTowerToStand<SerialExecutor>(*this);
}

BOOST_AUTO_TEST_SUITE_END()

#endif
