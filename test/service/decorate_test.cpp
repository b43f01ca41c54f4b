#include <rota/service/executor_service.hpp>

#include <rota/service/completion_service.hpp>
#include <rota/service/serial_executor.hpp>
#include <rota/service/task_scope.hpp>
#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <utility>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(request_context)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

thread_local int requestId = 0;

int currentRequest() {
  return requestId;
}

struct Decorated {
  Decorated() = default;
  Decorated(const Decorated&) = delete;
  Decorated& operator=(const Decorated&) = delete;
  ~Decorated() { requestId = 0; }

  Task carryRequest(Task task) {
    ++wrapped;
    return [id = requestId, inner = std::move(task)] {
      const auto restore =
          onDestruction([outer = std::exchange(requestId, id)] { requestId = outer; });
      inner();
    };
  }

  std::atomic<int> wrapped = 0;
  ThreadPoolExecutor pool{
      {.corePoolSize = 1, .decorate = [this](Task task) { return carryRequest(std::move(task)); }}};
};

BOOST_FIXTURE_TEST_CASE(each_way_to_submit_carries_the_context_and_wraps_once, Decorated) {
  TaskScope scope(pool);
  SerialExecutor serial(scope);
  for (ExecutorService* executor : std::vector<ExecutorService*>{&pool, &scope, &serial}) {
    ++requestId;
    wrapped = 0;
    Promise<int> executed;
    auto seen = executed.getFuture();
    executor->execute([promise = std::move(executed)]() mutable { promise.setValue(requestId); });
    BOOST_TEST(seen.get() == requestId);
    BOOST_TEST(executor->submit(currentRequest).get() == requestId);
    BOOST_TEST(executor->invokeAny(currentRequest).get() == requestId);
    CompletionService<int> done(*executor);
    done.submit(currentRequest);
    BOOST_TEST(done.take().get() == requestId);
    BOOST_TEST(wrapped == 4);
  }
}

BOOST_FIXTURE_TEST_CASE(a_step_gets_the_context_in_which_it_was_attached, Decorated) {
  const auto append = [](int digits) { return digits * 10 + requestId; };
  pool.pause();
  requestId = 1;
  Future<int> chain = pool.submit(currentRequest);
  requestId = 2;
  chain = chain.thenApply(append);
  requestId = 3;
  chain = chain.thenApply(pool, append);
  requestId = 4;
  chain = chain.thenCompose([&](int digits) { return pool.submit(append, digits); });
  requestId = 5;
  chain = whenAny(std::move(chain)).orTimeout(1h).thenApply(append);
  pool.resume();
  BOOST_TEST(resultOf(std::move(chain)) == 12345);
}

BOOST_AUTO_TEST_CASE(a_wrapper_cannot_hide_a_failure_or_leave_a_future_pending) {
  const auto swallow = [](Task task) -> Task {
    return [inner = std::move(task)] {
      try {
        inner();
      } catch (const Fault&) {
        return;
      }
    };
  };
  ThreadPoolExecutor swallowing({.decorate = swallow});
  BOOST_TEST(faultOf(swallowing.submit(Failing{3})) == 3);
  ThreadPoolExecutor skipping({.decorate = [](Task) -> Task { return [] {}; }});
  BOOST_CHECK_THROW(resultOf(skipping.submit(currentRequest)), Cancelled);
}

BOOST_AUTO_TEST_CASE(a_decorator_that_throws_leaves_the_caller_its_future) {
  ThreadPoolExecutor pool({.decorate = [](Task) -> Task { throw Fault(0); }});
  BOOST_CHECK_THROW(pool.submit(currentRequest), Fault);
  Future<int> source = readyWith(1);
  BOOST_CHECK_THROW(static_cast<void>(source.thenApply(pool, increment)), Fault);
  BOOST_TEST(source.get() == 1);
}

BOOST_AUTO_TEST_SUITE_END()
