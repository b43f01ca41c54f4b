// When take() on a worker starts a task itself.

#include <rota/service/completion_service.hpp>

#include <rota/service/task_scope.hpp>
#include <rota/testing.hpp>

#include <functional>

#include "pool/support.hpp"
#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(taking_on_a_worker)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

using Call = std::function<int()>;

struct Rig {
  explicit Rig(WorkQueue queue = {}) : pool({.corePoolSize = 2, .queue = queue, .clock = clock}) {}

  /// One worker takes the first result of two tasks, while the other worker runs `running`.
  Future<int> firstOf(const Call& running, const Call& queued) {
    started.open();
    return pool.submit(Call([this, running, queued] {
      TaskScope scope(pool);
      CompletionService<int> done(scope);
      done.submit(Call([&] {
        started.pass();
        return running();
      }));
      if (!started.awaitArrivals(1)) {
        return -1;
      }
      done.submit(queued);
      return done.take().get();
    }));
  }

  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  Gate started;
  ThreadPoolExecutor pool;
};

Call giving(int value, Duration delay) {
  return [value, delay] {
    this_task::sleepFor(delay);
    return value;
  };
}

BOOST_AUTO_TEST_CASE(take_starts_no_task_while_another_runs_elsewhere) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    Rig rig(queue);
    auto first = rig.firstOf(giving(1, 1s), giving(2, 1h));
    rig.clock->advance(0s);
    BOOST_TEST(rig.pool.getQueue().size() == 1U);
    rig.clock->advance(1s);
    BOOST_TEST(first.isDone());
    rig.clock->advance(1h);
    BOOST_TEST(resultOf(std::move(first)) == 1);
  });
}

BOOST_AUTO_TEST_CASE(take_starts_a_task_once_the_one_that_runs_elsewhere_waits) {
  const std::vector<std::function<void(Executor&, const Call&)>> waits{
      [](Executor&, const Call& read) { read(); },
      [](Executor& elsewhere, const Call& read) {
        TaskScope scope(elsewhere);
        scope.execute(read);
        scope.awaitIdle();
      },
      [](Executor& elsewhere, const Call& read) {
        CompletionService<int> done(elsewhere);
        done.submit(read);
        done.take().wait();
      }};
  for (const auto& wait : waits) {
    Promise<int> signal;
    const Call read = [future = signal.getFuture().share()] { return future.get(); };
    Rig rig;
    ThreadPoolExecutor elsewhere({.corePoolSize = 1, .clock = rig.clock});
    auto first = rig.firstOf(
        [&] {
          this_task::sleepFor(1s);
          wait(elsewhere, read);
          return 1;
        },
        [&] { return signal.setValue(0) ? 1 : 0; });
    rig.clock->advance(1s);
    BOOST_TEST(first.isDone());
    BOOST_TEST(resultOf(std::move(first)) == 1);
  }
}

BOOST_AUTO_TEST_SUITE_END()
