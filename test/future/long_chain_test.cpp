#include <rota/future/future.hpp>

#include <rota/future/combinators.hpp>
#include <rota/service/serial_executor.hpp>
#include <rota/service/task_scope.hpp>
#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(long_chains)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

constexpr int fullLength = 100'000;
/// Enough to overflow the small stack, at a few bytes of it for each link.
constexpr int shortLength = 5'000;

/// Runs `body` where 256 KiB of stack is all that there is.
void onSmallStack(const std::function<void()>& body) {
  boost::thread::attributes attributes;
  attributes.set_stack_size(std::size_t{256} * 1024);
  boost::thread(std::as_const(attributes), std::function(body)).join();
}

using Extend = std::function<Future<int>(Future<int>)>;

Future<int> chainOf(Promise<int>& head, int length, const Extend& extend) {
  Future<int> end = head.getFuture();
  for (int i = 0; i < length; ++i) {
    end = extend(std::move(end));
  }
  return end;
}

Future<int> resolved(int length, const Extend& extend) {
  Promise<int> head;
  Future<int> end = chainOf(head, length, extend);
  onSmallStack([&] { head.setValue(0); });
  return end;
}

Future<int> plusOne(Future<int> source) {
  return source.thenApply(increment);
}

BOOST_AUTO_TEST_CASE(a_long_chain_is_resolved) {
  BOOST_TEST(resultOf(resolved(fullLength, plusOne)) == fullLength);
}

BOOST_AUTO_TEST_CASE(a_long_chain_is_cancelled_from_its_end) {
  Promise<int> head;
  const Future<int> end = chainOf(head, fullLength, plusOne);
  onSmallStack([&] { end.cancel(); });
  BOOST_TEST(head.stopToken().stop_requested());
}

BOOST_AUTO_TEST_CASE(a_long_chain_is_abandoned_and_freed) {
  const auto capture = std::make_shared<int>();
  onSmallStack([&] {
    Promise<int> head;
    chainOf(head, fullLength,
            [&](Future<int> source) { return source.thenApply([capture](int n) { return n; }); });
  });
  BOOST_TEST(capture.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(long_chains_of_every_other_link_are_resolved_and_cancelled) {
  const std::vector<Extend> links{
      [](Future<int> f) { return f.thenCompose(readyWith); },
      [](Future<int> f) { return readyWith(0).thenCompose([&](int) { return std::move(f); }); },
      [](Future<int> f) { return f.then([](Future<int> ready) { return ready.get(); }); },
      [](Future<int> f) { return f.orTimeout(1h); },
      [](Future<int> f) { return whenAny(std::move(f), failedWith(0)); }};
  for (const Extend& link : links) {
    BOOST_TEST(resultOf(resolved(shortLength, link)) == 0);
    Promise<int> head;
    const Future<int> end = chainOf(head, shortLength, link);
    onSmallStack([&] { end.cancel(); });
    BOOST_TEST(head.stopToken().stop_requested());
  }
}

Future<int> resolvedOn(Executor& executor) {
  return resolved(shortLength, [&](Future<int> source) {
    return source.then(executor, [](Future<int> ready) { return ready.get() + 1; });
  });
}

BOOST_AUTO_TEST_CASE(a_long_chain_runs_on_the_caller_of_a_full_pool) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1,
                           .queue = WorkQueue::handoff(),
                           .rejection = RejectionPolicy::callerRuns()});
  pool.execute(gate.task());
  TaskScope scope(pool);
  BOOST_TEST(resultOf(resolvedOn(pool)) == shortLength);
  BOOST_TEST(resultOf(resolvedOn(scope)) == shortLength);
  gate.open();
}

BOOST_AUTO_TEST_CASE(a_long_chain_runs_on_an_executor_that_calls_at_once) {
  struct Direct : Executor {
    void execute(Task task) override { task(); }
  } direct;
  SerialExecutor serial(direct);
  BOOST_TEST(resultOf(resolvedOn(direct)) == shortLength);
  BOOST_TEST(resultOf(resolvedOn(serial)) == shortLength);
}

BOOST_AUTO_TEST_CASE(a_long_chain_ends_on_an_executor_that_is_shut_down) {
  ThreadPoolExecutor pool({.corePoolSize = 1, .onError = [](auto&&...) {}});
  SerialExecutor serial(pool);
  pool.shutdown();
  BOOST_CHECK_THROW(resultOf(resolvedOn(pool)), RejectedExecution);
  BOOST_CHECK_THROW(resultOf(resolvedOn(serial)), RejectedExecution);
  pool.setRejectedExecutionHandler(RejectionPolicy::discard());
  BOOST_TEST(resolvedOn(pool).isCancelled());
  BOOST_TEST(resolvedOn(serial).isCancelled());
}

BOOST_AUTO_TEST_CASE(a_worker_waits_through_a_long_chain_on_its_own_pool) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  auto length = pool.submit([&] {
    Promise<int> head;
    auto end =
        chainOf(head, shortLength, [&](Future<int> f) { return f.thenApply(pool, increment); });
    head.setValue(0);
    return end.get();
  });
  BOOST_TEST(resultOf(std::move(length)) == shortLength);
}

BOOST_AUTO_TEST_SUITE_END()
