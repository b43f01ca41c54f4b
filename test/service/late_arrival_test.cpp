// A waiting worker finds its task in its own queue, however and whenever that got there.

#include <rota/service/completion_service.hpp>
#include <rota/service/serial_executor.hpp>
#include <rota/service/task_scope.hpp>
#include <rota/testing.hpp>

#include <functional>
#include <mutex>
#include <vector>

#include "pool/support.hpp"
#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(late_arrivals)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

using Call = std::function<int()>;

int one() {
  return 1;
}

/// Keeps tasks until the test passes them on.
class Relay final : public Executor {
 public:
  void execute(Task task) override {
    const std::lock_guard lock(mutex_);
    held_.push_back(std::move(task));
  }

  void passTo(Executor& executor) {
    std::unique_lock lock(mutex_);
    std::vector<Task> tasks = std::exchange(held_, {});
    lock.unlock();
    for (Task& task : tasks) {
      executor.execute(std::move(task));
    }
  }

 private:
  std::mutex mutex_;  // Guards held_.
  std::vector<Task> held_;
};

struct Rig {
  explicit Rig(WorkQueue queue) : pool({.corePoolSize = 1, .queue = queue, .clock = clock}) {}

  /// Has the pool's one worker `wait`, and passes on what the relay holds only once it sleeps.
  void expectToFinish(const Call& wait) {
    auto waiter = pool.submit(wait);
    clock->advance(0s);
    BOOST_TEST(!waiter.isDone());
    relay.passTo(pool);
    clock->advance(0s);
    BOOST_TEST(waiter.isDone());
    waiter.cancel();
    BOOST_TEST(waiter.get() == 1);
  }

  std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
  Relay relay;
  ThreadPoolExecutor pool;
};

BOOST_AUTO_TEST_CASE(a_task_that_comes_through_a_users_executor_is_run_by_its_waiter) {
  const std::vector<std::function<int(Executor&)>> waits{
      [](Executor& e) { return readyWith(0).thenApply(e, increment).get(); },
      [](Executor& e) { return whenAny(readyWith(0).thenApply(e, increment)).get(); },
      [](Executor& e) { return TaskScope(e).submit(one).get(); },
      [](Executor& e) { return SerialExecutor(e).submit(one).get(); },
      [](Executor& e) {
        TaskScope scope(e);
        auto task = scope.submit(one);
        scope.awaitIdle();
        return task.get();
      },
      [](Executor& e) {
        CompletionService<int> done(e);
        done.submit(one);
        return done.take().get();
      }};
  onEachQueue(WorkQueue::unbounded, [&](WorkQueue queue) {
    for (const auto& wait : waits) {
      Rig rig(queue);
      rig.expectToFinish([&] { return wait(rig.relay); });
    }
  });
}

BOOST_AUTO_TEST_CASE(a_task_that_a_rejection_handler_tries_again_is_run_by_its_waiter) {
  onEachQueue(1, [](WorkQueue queue) {
    Rig rig(queue);
    rig.pool.setRejectedExecutionHandler(
        [&](Task task, Executor&) { rig.relay.execute(std::move(task)); });
    rig.expectToFinish([&] {
      auto accepted = rig.pool.submit(one);
      auto refused = rig.pool.submit(one);
      accepted.get();
      return refused.get();
    });
  });
}

BOOST_AUTO_TEST_CASE(a_task_that_another_pool_gave_back_is_run_by_its_waiter) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    Rig rig(queue);
    ThreadPoolExecutor retired({.corePoolSize = 1});
    retired.pause();
    auto orphan = retired.submit(one);
    for (Task& task : retired.shutdownNow()) {
      rig.relay.execute(std::move(task));
    }
    rig.expectToFinish([&] { return orphan.get(); });
  });
}

BOOST_AUTO_TEST_SUITE_END()
