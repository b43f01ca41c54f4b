#include <rota/future/promise.hpp>

#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>
#include <memory>
#include <string>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(promises)

using namespace rota;
using namespace rota::test;

BOOST_AUTO_TEST_CASE(a_promise_is_set_and_retrieved_once) {
  Promise<std::unique_ptr<int>> promise;
  auto future = promise.getFuture();
  BOOST_CHECK_THROW(static_cast<void>(promise.getFuture()), boost::future_already_retrieved);
  BOOST_CHECK_THROW(promise.setException(std::exception_ptr()), std::invalid_argument);
  BOOST_TEST(promise.setValue(std::make_unique<int>(2)));
  BOOST_CHECK_THROW(promise.setException(Fault(0)), boost::promise_already_satisfied);
  BOOST_TEST(*future.get() == 2);
}

BOOST_AUTO_TEST_CASE(a_promise_passes_on_the_exception_inside_an_exception_ptr) {
  Promise<void> promise;
  promise.setException(std::make_exception_ptr(Fault(4)));
  BOOST_TEST(faultOf(promise.getFuture()) == 4);
}

template <class T, class Value>
concept Settable = requires(Promise<T> promise) { promise.setValue(std::declval<Value>()); };

BOOST_AUTO_TEST_CASE(a_promised_reference_is_never_bound_to_a_temporary) {
  static_assert(Settable<const long&, long&> && Settable<const std::exception&, Fault&>);
  static_assert(!Settable<const long&, int&> && !Settable<const long&, long>);
  int target = 0;
  Promise<const int&> promise;
  promise.setValue(target);
  BOOST_TEST(&promise.getFuture().get() == &target);
}

BOOST_AUTO_TEST_CASE(a_promise_destroyed_unset_breaks_its_future) {
  Future<int> future = Promise<int>().getFuture();
  BOOST_CHECK_THROW(resultOf(std::move(future)), boost::broken_promise);
}

BOOST_AUTO_TEST_CASE(cancelling_a_promised_future_fires_the_stop_token_and_voids_the_setter) {
  Promise<int> promise;
  Future<int> future = promise.getFuture();
  BOOST_TEST(!promise.stopToken().stop_requested());
  BOOST_TEST(future.cancel());
  BOOST_TEST(promise.stopToken().stop_requested());
  BOOST_TEST(!promise.setValue(1));
  BOOST_CHECK_THROW(future.get(), Cancelled);
}

BOOST_AUTO_TEST_CASE(one_of_a_setter_and_two_cancellers_wins) {
  const std::string text(100, 'x');
  ThreadPoolExecutor pool({.corePoolSize = 3});
  for (int round = 0; round < 1000; ++round) {
    Promise<std::string> promise;
    auto future = promise.getFuture();
    const std::function<bool()> cancel = [&] { return future.cancel(); };
    const std::function<bool()> set = [&] { return promise.setValue(text); };
    int winners = 0;
    for (auto& rival : pool.invokeAll(std::vector{cancel, cancel, set}).get()) {
      winners += rival.get() ? 1 : 0;
    }
    BOOST_REQUIRE(winners == 1);
    BOOST_REQUIRE(future.isCancelled() || future.get() == text);
  }
}

BOOST_AUTO_TEST_SUITE_END()
