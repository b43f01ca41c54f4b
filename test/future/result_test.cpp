#include <rota/future/future.hpp>

#include <rota/service/thread_pool_executor.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <tuple>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(results)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

BOOST_AUTO_TEST_CASE(results_may_be_values_void_references_or_move_only) {
  int target = 0;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  BOOST_TEST(pool.submit(increment, 41).get() == 42);
  pool.submit([&] { target = 7; }).get();
  BOOST_TEST(target == 7);
  BOOST_TEST(&pool.submit([&]() -> int& { return target; }).get() == &target);
  const auto pass = [](std::unique_ptr<int> given) { return given; };
  BOOST_TEST(*pool.submit(pass, std::make_unique<int>(3)).get() == 3);
  BOOST_TEST(pool.submit([owned = std::make_unique<int>(4)] { return *owned; }).get() == 4);
}

BOOST_AUTO_TEST_CASE(a_result_need_not_be_assignable) {
  struct Fixed {
    const int value;
  };
  ThreadPoolExecutor pool({.corePoolSize = 1});
  BOOST_TEST(pool.submit([] { return Fixed{5}; }).get().value == 5);
}

BOOST_AUTO_TEST_CASE(a_result_whose_move_throws_fails_the_future) {
  struct Stuck {
    Stuck() = default;
    Stuck(Stuck&& /*other*/) { throw Fault(8); }  // NOLINT(performance-noexcept-move-constructor)
  };
  ThreadPoolExecutor pool({.corePoolSize = 1});
  auto future = pool.submit([] { return Stuck(); });
  future.wait();
  BOOST_TEST(future.has_exception());
  BOOST_TEST(faultOf(std::move(future)) == 8);
}

BOOST_AUTO_TEST_CASE(arguments_are_copied_at_submission_unless_wrapped_in_ref) {
  int copied = 1;
  int shared = 0;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  pool.pause();
  auto done = pool.submit([](int from, int& to) { to = from; }, copied, std::ref(shared));
  copied = 2;
  pool.resume();
  done.get();
  BOOST_TEST(shared == 1);
}

BOOST_AUTO_TEST_CASE(an_empty_callable_is_refused) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  BOOST_CHECK_THROW(pool.submit(std::function<int()>()), std::invalid_argument);
  BOOST_TEST(pool.getTaskCount() == 0U);
}

BOOST_AUTO_TEST_CASE(an_exception_keeps_its_type_and_fields_along_every_route) {
  struct Sealed final : std::logic_error {
    Sealed() : std::logic_error("sealed") {}
  };
  const std::vector<std::function<int(Future<int>)>> routes{
      [](Future<int> f) { return f.get(); },
      [](Future<int> f) { return boost::future<int>(std::move(f)).get(); },
      [](Future<int> f) { return f.share().get(); },
      [](Future<int> f) { return f.thenApply(increment).thenCompose(readyWith).get(); },
      [](Future<int> f) { return f.then([](Future<int> ready) { return ready.get(); }).get(); }};
  ThreadPoolExecutor pool({.corePoolSize = 1});
  const auto thrower = [](const std::exception_ptr& error) -> int {
    std::rethrow_exception(error);
  };
  for (const auto& route : routes) {
    BOOST_CHECK_EXCEPTION(route(pool.submit(Failing{9})), Fault,
                          [](const Fault& fault) { return fault.code == 9; });
    BOOST_CHECK_THROW(route(pool.submit(thrower, std::make_exception_ptr(Sealed()))), Sealed);
    BOOST_CHECK_EXCEPTION(route(pool.submit(thrower, std::make_exception_ptr(42))), int,
                          [](int thrown) { return thrown == 42; });
  }
}

BOOST_AUTO_TEST_CASE(a_failure_is_reported_once_when_its_future_dies_unread) {
  Reports reports;
  ThreadPoolExecutor pool({.name = "io", .corePoolSize = 1, .onError = reports.handler()});
  {
    const auto late = pool.submit({.name = "load", .priority = 3}, Failing{});
    pool.awaitIdle();
    BOOST_TEST(reports.size() == 0U);
  }
  BOOST_REQUIRE(reports.size() == 1U);
  const Report report = reports.entries().front();
  BOOST_TEST(holds<Fault>(report.error));
  BOOST_TEST(report.task.pool == "io");
  BOOST_TEST(report.task.name == "load");
  BOOST_TEST(report.task.priority == 3);

  pool.pause();
  const TaskHandle droppedEarly = pool.submit(Failing{}).handle();
  static_cast<void>(pool.submit(Failing{}).thenApply(increment).thenApply(increment));
  static_cast<void>(pool.submit(Failing{}).then([](Future<int> /*ignored*/) {}));
  static_cast<void>(boost::future<int>(pool.submit(Failing{})));
  pool.close();
  BOOST_TEST(reports.size() == 5U);
}

BOOST_AUTO_TEST_CASE(a_failure_that_was_read_or_cancelled_is_not_reported) {
  Reports reports;
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1, .onError = reports.handler()});
  BOOST_CHECK_THROW(pool.submit(Failing{}).get(), Fault);
  BOOST_CHECK_THROW(boost::future<int>(pool.submit(Failing{})).get(), Fault);
  BOOST_TEST(pool.submit(Failing{}).exceptionally([](std::exception_ptr) { return 1; }).get() == 1);
  const TaskHandle cancelled = pool.submit([&] {
                                     gate.passUninterrupted();
                                     throw Fault(0);
                                   })
                                   .handle();
  BOOST_REQUIRE(gate.awaitArrivals(1));
  cancelled.cancel();
  gate.open();
  pool.close();
  BOOST_TEST(reports.size() == 0U);
}

BOOST_AUTO_TEST_CASE(dropping_a_future_neither_blocks_nor_cancels) {
  Gate gate;
  std::atomic<int> finished = 0;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  for (int i = 0; i < 2; ++i) {
    pool.submit([&] {
      gate.pass();
      ++finished;
    });
  }
  gate.open();
  pool.close();
  BOOST_TEST(finished == 2);
}

BOOST_AUTO_TEST_CASE(captures_die_before_the_result_is_published) {
  for (const bool fails : {false, true}) {
    Gate dying;
    ThreadPoolExecutor pool({.corePoolSize = 1});
    pool.pause();
    auto future = pool.submit(
        [fails, capture = onDestruction(dying.task())] { return fails ? Failing{2}() : 0; });
    pool.resume();
    BOOST_REQUIRE(dying.awaitArrivals(1));
    BOOST_TEST(!future.is_ready());  // This takes the future's lock, which must be free.
    dying.open();
    BOOST_TEST(faultOf(std::move(future)) == (fails ? 2 : -1));
  }
}

BOOST_AUTO_TEST_CASE(timed_waits_take_any_standard_duration_or_time_point) {
  constexpr auto timeout = boost::future_status::timeout;
  Promise<int> promise;
  const Future<int> future = promise.getFuture();
  const auto start = std::chrono::steady_clock::now();
  BOOST_CHECK(future.wait_for(2.5ms) == timeout);
  BOOST_CHECK(std::chrono::steady_clock::now() - start >= 2.5ms);
  BOOST_CHECK(future.wait_for(std::chrono::hours::min()) == timeout);
  BOOST_CHECK(future.wait_until(std::chrono::system_clock::now() + 1ms) == timeout);
  BOOST_CHECK(future.wait_for(boost::chrono::milliseconds(1)) == timeout);

  ThreadPoolExecutor pool({.corePoolSize = 3});
  auto nanos = pool.submit([&] { return future.wait_for(std::chrono::nanoseconds::max()); });
  auto seconds = pool.submit([&] { return future.wait_for(std::chrono::seconds::max()); });
  auto point = pool.submit([&] { return future.wait_until(std::chrono::sys_days::max()); });
  BOOST_CHECK(seconds.wait_for(5ms) == timeout);
  promise.setValue(1);
  for (auto* waiter : {&nanos, &seconds, &point}) {
    BOOST_CHECK(waiter->get() == boost::future_status::ready);
  }
}

/// rota's `get` hides Boost's, and both must behave alike.
using Faces = std::tuple<Future<int>, boost::future<int>>;

BOOST_AUTO_TEST_CASE_TEMPLATE(an_interrupted_get_can_be_retried, Face, Faces) {
  Promise<int> promise;
  Future<int> future = promise.getFuture();
  Face& face = future;
  bool interrupted = false;
  boost::thread waiter([&] {
    try {
      face.get();
    } catch (const boost::thread_interrupted&) {
      interrupted = true;
    }
  });
  waiter.interrupt();
  waiter.join();
  BOOST_TEST(interrupted);
  BOOST_REQUIRE(face.valid());
  promise.setValue(6);
  BOOST_TEST(face.get() == 6);
  BOOST_TEST(future.isDone());
  BOOST_CHECK_THROW(face.get(), boost::future_uninitialized);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(get_spends_the_future_however_it_ended, Face, Faces) {
  Future<int> ready = readyWith(6);
  Future<int> failed = failedWith(7);
  BOOST_TEST(static_cast<Face&>(ready).get() == 6);
  BOOST_CHECK_THROW(static_cast<Face&>(failed).get(), Fault);
  for (Future<int>* future : {&ready, &failed}) {
    boost::future<int>& plain = *future;
    BOOST_TEST(!future->valid());
    BOOST_TEST(!plain.valid());
    BOOST_CHECK_THROW(future->get(), boost::future_uninitialized);
    BOOST_CHECK_THROW(plain.get(), boost::future_uninitialized);
  }
}

BOOST_AUTO_TEST_CASE(of_two_workers_in_get_only_one_has_the_value) {
  const auto clock = std::make_shared<ManualClock>();
  ThreadPoolExecutor pool({.corePoolSize = 2, .clock = clock});
  Promise<int> promise;
  Future<int> future = promise.getFuture();
  const auto take = [&future] {
    try {
      return future.get();
    } catch (const boost::future_uninitialized&) {
      return 0;
    }
  };
  Future<int> first = pool.submit(take);
  Future<int> second = pool.submit(take);
  clock->advance(0s);  // Both are waiting.
  promise.setValue(6);
  BOOST_TEST(first.get() + second.get() == 6);
}

BOOST_AUTO_TEST_CASE(a_task_that_its_waiter_runs_may_move_the_future) {
  Future<int> before;
  Future<int> after;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  const auto waiter = [&] {
    before = pool.submit([&] {
      after = std::move(before);
      return 6;
    });
    return before.get();
  };
  BOOST_TEST(resultOf(pool.submit(waiter)) == 6);
  BOOST_TEST(after.isDone());
}

BOOST_AUTO_TEST_CASE(a_future_with_no_state_says_so) {
  Future<int> none;
  BOOST_TEST(!none.valid());
  BOOST_CHECK_THROW(none.get(), boost::future_uninitialized);
  BOOST_TEST(!none.cancel());
  BOOST_TEST(!none.isDone());
  BOOST_TEST(!none.handle().isCancelled());
  BOOST_CHECK_THROW(none.wait_for(0s), boost::future_uninitialized);
  BOOST_CHECK_THROW(static_cast<void>(none.thenApply(increment)), boost::future_uninitialized);
}

BOOST_AUTO_TEST_SUITE_END()
