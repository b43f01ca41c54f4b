#include <rota/future/future.hpp>

#include <rota/service/thread_pool_executor.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>
#include <memory>
#include <thread>

#include "support/futures.hpp"
#include "timer/timer_thread.hpp"

BOOST_AUTO_TEST_SUITE(continuations)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

/// Calls `check` twice: with no arguments, and with an executor.
template <class Check>
void withAndWithoutExecutor(const Check& check) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  check();
  check(pool);
}

int codeOf(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const Fault& fault) {
    return fault.code;
  }
}

Future<int> codeLater(const std::exception_ptr& error) {
  return readyWith(codeOf(error));
}

/// Sends what `make` returns through every kind of step, and gives what comes out.
template <class T>
T throughEveryStep(const std::function<T()>& make, Executor* executor) {
  Promise<void> start;
  const auto later = [&] { return readyWith(0).thenApply([&](int) -> T { return make(); }); };
  const auto same = [](auto&&... value) -> T {
    return (std::forward<decltype(value)>(value), ...);
  };
  const auto read = [](Future<T> ready) -> T { return ready.get(); };
  const auto fail = [](Future<T> /*ready*/) -> T { throw Fault(0); };
  const auto recover = [&](std::exception_ptr) -> T { return make(); };
  const auto recoverLater = [&](std::exception_ptr) { return later(); };
  const auto chain = [&](auto&... on) {
    return start.getFuture()
        .thenCompose(on..., later)
        .then(on..., fail)
        .exceptionally(on..., recover)
        .then(on..., fail)
        .exceptionallyCompose(on..., recoverLater)
        .exceptionally(on..., recover)
        .exceptionallyCompose(on..., recoverLater)
        .thenApply(on..., same)
        .then(on..., read)
        .orTimeout(1h);
  };
  Future<T> end = executor != nullptr ? chain(*executor) : chain();
  start.setValue();
  return resultOf(std::move(end));
}

BOOST_AUTO_TEST_CASE(every_step_carries_void_references_and_move_only_values) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  for (Executor* executor : std::vector<Executor*>{nullptr, &pool}) {
    int calls = 0;
    throughEveryStep<void>([&] { ++calls; }, executor);
    BOOST_TEST(calls == 3);
    BOOST_TEST(&throughEveryStep<int&>([&]() -> int& { return calls; }, executor) == &calls);
    const auto make = [&] { return std::make_unique<int>(++calls); };
    BOOST_TEST(*throughEveryStep<std::unique_ptr<int>>(make, executor) == 6);
  }
}

BOOST_AUTO_TEST_CASE(each_step_runs_on_its_own_outcome_and_passes_on_the_others) {
  withAndWithoutExecutor([](auto&... on) {
    BOOST_TEST(resultOf(readyWith(1).thenApply(on..., increment)) == 2);
    BOOST_TEST(resultOf(readyWith(1).thenCompose(on..., readyWith)) == 1);
    BOOST_TEST(resultOf(readyWith(1).exceptionally(on..., codeOf)) == 1);
    BOOST_TEST(resultOf(readyWith(1).exceptionallyCompose(on..., codeLater)) == 1);
    BOOST_TEST(faultOf(failedWith(5).thenApply(on..., increment)) == 5);
    BOOST_TEST(faultOf(failedWith(5).thenCompose(on..., readyWith)) == 5);
    BOOST_TEST(resultOf(failedWith(5).exceptionally(on..., codeOf)) == 5);
    BOOST_TEST(resultOf(failedWith(5).exceptionallyCompose(on..., codeLater)) == 5);
    BOOST_TEST(faultOf(readyWith(6).thenCompose(on..., failedWith)) == 6);
  });
}

BOOST_AUTO_TEST_CASE(only_then_sees_a_cancellation) {
  const auto cancelled = [] {
    Promise<int> promise;
    Future<int> future = promise.getFuture();
    future.cancel();
    return future;
  };
  int calls = 0;
  const auto recover = [&](std::exception_ptr) { return ++calls; };
  const auto recoverLater = [&](std::exception_ptr) { return readyWith(++calls); };
  const auto look = [](Future<int> ready) { return ready.isCancelled(); };
  withAndWithoutExecutor([&](auto&... on) {
    BOOST_TEST(cancelled().thenApply(on..., increment).isCancelled());
    BOOST_TEST(cancelled().exceptionally(on..., recover).isCancelled());
    BOOST_TEST(cancelled().exceptionallyCompose(on..., recoverLater).isCancelled());
    BOOST_TEST(resultOf(cancelled().then(on..., look)));
  });
  BOOST_TEST(calls == 0);
}

BOOST_AUTO_TEST_CASE(a_step_runs_on_its_executor_or_else_on_the_completing_thread) {
  const auto where = [](int) { return std::this_thread::get_id(); };
  ThreadPoolExecutor pool({.corePoolSize = 1});
  const auto worker = pool.submit(where, 0).get();
  BOOST_TEST(readyWith(0).thenApply(where).get() == std::this_thread::get_id());
  BOOST_TEST(readyWith(0).thenApply(pool, where).get() == worker);
  pool.pause();
  auto pending = pool.submit(increment, 0).thenApply(where);
  pool.resume();
  BOOST_TEST(pending.get() == worker);
}

BOOST_AUTO_TEST_CASE(a_step_consumes_its_future_unless_it_is_refused) {
  Future<int> source = readyWith(1);
  BOOST_CHECK_THROW(static_cast<void>(source.thenApply(std::function<int(int)>())),
                    std::invalid_argument);
  BOOST_TEST(source.thenApply(increment).get() == 2);
  BOOST_TEST(!source.valid());
  BOOST_CHECK_THROW(readyWith(1).thenCompose([](int) { return Future<int>(); }).get(),
                    std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(cancelling_a_chain_cancels_its_source_and_frees_its_steps) {
  withAndWithoutExecutor([](auto&... on) {
    Promise<int> promise;
    bool freed = false;
    const auto end =
        promise.getFuture()
            .thenApply(on..., [c = onDestruction([&] { freed = true; })](int n) { return n; })
            .thenCompose(on..., readyWith)
            .exceptionally(on..., codeOf);
    BOOST_TEST(end.cancel());
    BOOST_TEST(promise.stopToken().stop_requested());
    BOOST_TEST(freed);
  });
}

BOOST_AUTO_TEST_CASE(cancelling_a_composition_reaches_the_inner_task_with_the_same_force) {
  for (const bool mayInterrupt : {false, true}) {
    for (const bool duringStep : {false, true}) {
      Gate gate;
      bool stopped = false;
      ThreadPoolExecutor pool({.corePoolSize = 1});
      auto inner = pool.submit([&](std::stop_token stop) {
        gate.passUninterrupted();
        stopped = stop.stop_requested();
      });
      const TaskHandle handle = inner.handle();
      BOOST_REQUIRE(gate.awaitArrivals(1));
      Promise<void> start;
      Future<void> outer;
      outer = start.getFuture().thenCompose([&] {
        if (duringStep) {
          outer.cancel(mayInterrupt);
        }
        return std::move(inner);
      });
      start.setValue();
      outer.cancel(mayInterrupt);
      BOOST_TEST(handle.isCancelled());
      gate.open();
      outer.awaitStopped();
      BOOST_TEST(stopped == mayInterrupt);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_executor_that_is_gone_fails_the_step_and_not_the_producer) {
  Promise<int> promise;
  Future<int> next;
  {
    ThreadPoolExecutor pool({.corePoolSize = 1});
    next = promise.getFuture().thenApply(pool, increment);
  }
  BOOST_TEST(promise.setValue(1));
  BOOST_CHECK_THROW(resultOf(std::move(next)), RejectedExecution);
}

BOOST_AUTO_TEST_CASE(an_executor_that_drops_a_step_cancels_it) {
  struct Sink : Executor {
    void execute(Task task) override { kept = std::move(task); }
    Task kept;
  } sink;
  const auto next = readyWith(1).thenApply(sink, increment);
  BOOST_TEST(!next.isDone());
  sink.kept = nullptr;
  BOOST_TEST(next.isCancelled());
}

BOOST_AUTO_TEST_CASE(or_timeout_fires_on_time_on_a_saturated_pool_and_cancels_the_source) {
  const auto clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor pool({.corePoolSize = 1, .clock = clock});
  auto source = pool.submit([] { this_task::sleepFor(1h); });
  const TaskHandle task = source.handle();
  auto limited = source.thenApply([] { return 1; }).orTimeout(100ms);
  clock->advance(100ms - 1ns);
  BOOST_TEST(!limited.isDone());
  clock->advance(1ns);
  BOOST_REQUIRE(limited.isDone());
  BOOST_TEST(task.isCancelled());
  BOOST_CHECK_THROW(limited.get(), TimedOut);
  BOOST_TEST(pool.awaitIdle(patience));
}

BOOST_AUTO_TEST_CASE(or_timeout_uses_real_time_for_a_future_with_no_executor) {
  Promise<int> promise;
  BOOST_CHECK_THROW(resultOf(promise.getFuture().orTimeout(1ms)), TimedOut);
  BOOST_TEST(promise.stopToken().stop_requested());
  BOOST_TEST(readyWith(3).orTimeout(0s).get() == 3);
}

BOOST_AUTO_TEST_CASE(or_timeout_frees_its_timer_however_the_source_ends) {
  const auto clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor pool({.corePoolSize = 1, .clock = clock});
  const auto timers = detail::TimerThread::forTimeouts(clock);
  std::vector<Promise<int>> promises(3);
  std::vector<Future<int>> limited;
  for (Future<int>& source : futuresOf(promises)) {
    limited.push_back(source.thenApply(pool, increment).orTimeout(1h));
  }
  BOOST_TEST(timers->size() == 3U);
  promises[0].setValue(1);
  BOOST_TEST(limited[0].get() == 2);
  BOOST_TEST(timers->size() == 2U);
  promises[1].setException(Fault(0));
  BOOST_CHECK_THROW(limited[1].get(), Fault);
  BOOST_TEST(timers->size() == 1U);
  limited[2].cancel();
  BOOST_TEST(timers->size() == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
