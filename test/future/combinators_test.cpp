#include <rota/future/combinators.hpp>

#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <iterator>
#include <memory>
#include <tuple>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(combinators)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

bool cancelled(const Promise<int>& promise) {
  return promise.stopToken().stop_requested();
}

template <class T>
std::vector<Future<T>> only(Promise<T>& promise) {
  std::vector<Future<T>> futures;
  futures.push_back(promise.getFuture());
  return futures;
}

BOOST_AUTO_TEST_CASE(when_all_gives_values_in_input_order_once_all_are_there) {
  std::vector<Promise<int>> promises(3);
  auto all = whenAll(futuresOf(promises));
  promises[2].setValue(30);
  promises[0].setValue(10);
  BOOST_TEST(!all.isDone());
  promises[1].setValue(20);
  BOOST_TEST(resultOf(std::move(all)) == (std::vector{10, 20, 30}));
  BOOST_TEST(resultOf(whenAll(std::vector<Future<int>>())).empty());
}

BOOST_AUTO_TEST_CASE(ranges_of_void_references_and_move_only_values_are_combined) {
  int target = 0;
  std::array<Promise<void>, 2> nothing;
  std::array<Promise<int&>, 2> reference;
  std::array<Promise<std::unique_ptr<int>>, 2> owned;
  for (std::size_t i = 0; i < 2; ++i) {
    nothing[i].setValue();
    reference[i].setValue(target);
    owned[i].setValue(std::make_unique<int>(4));
  }
  const Future<void> allVoid = whenAll(only(nothing[0]));
  const std::vector<std::reference_wrapper<int>> references = whenAll(only(reference[0])).get();
  BOOST_TEST(allVoid.has_value());
  BOOST_TEST(&references.at(0).get() == &target);
  BOOST_TEST(*whenAll(only(owned[0])).get().at(0) == 4);
  BOOST_TEST(whenAny(only(nothing[1])).has_value());
  BOOST_TEST(&whenAny(only(reference[1])).get() == &target);
  BOOST_TEST(*whenAny(only(owned[1])).get() == 4);
}

BOOST_AUTO_TEST_CASE(when_all_of_several_types_gives_a_tuple) {
  int target = 0;
  Promise<void> nothing;
  Promise<int&> reference;
  Promise<std::unique_ptr<int>> owned;
  Future<std::tuple<int, std::monostate, int&, std::unique_ptr<int>>> all =
      whenAll(readyWith(1), nothing.getFuture(), reference.getFuture(), owned.getFuture());
  owned.setValue(std::make_unique<int>(2));
  reference.setValue(target);
  nothing.setValue();
  const auto values = resultOf(std::move(all));
  BOOST_TEST(std::get<0>(values) == 1);
  BOOST_TEST(&std::get<2>(values) == &target);
  BOOST_TEST(*std::get<3>(values) == 2);
}

BOOST_AUTO_TEST_CASE(the_first_failure_decides_when_all_and_cancels_the_rest) {
  std::vector<Promise<int>> promises(3);
  auto all = whenAll(futuresOf(promises));
  promises[1].setException(Fault(7));
  BOOST_TEST(faultOf(std::move(all)) == 7);
  BOOST_TEST((cancelled(promises[0]) && cancelled(promises[2])));
}

BOOST_AUTO_TEST_CASE(the_first_value_decides_when_any_and_cancels_the_rest) {
  std::vector<Promise<int>> promises(3);
  auto any = whenAny(futuresOf(promises));
  promises[0].setException(Fault(1));
  BOOST_TEST(!any.isDone());
  promises[2].setValue(5);
  BOOST_TEST(resultOf(std::move(any)) == 5);
  BOOST_TEST(cancelled(promises[1]));
}

BOOST_AUTO_TEST_CASE(when_any_with_no_value_gives_the_last_failure) {
  std::vector<Promise<int>> promises(3);
  auto any = whenAny(futuresOf(promises));
  promises[1].setException(Fault(1));
  promises[0].setException(Fault(2));
  promises[2].setException(Cancelled());
  BOOST_TEST(faultOf(std::move(any)) == 2);
}

BOOST_AUTO_TEST_CASE(cancelling_a_combination_cancels_its_sources) {
  std::vector<Promise<int>> promises(3);
  auto futures = futuresOf(promises);
  whenAll(whenAny(std::move(futures[0]), std::move(futures[1])), std::move(futures[2])).cancel();
  BOOST_TEST(std::ranges::all_of(promises, cancelled));
}

BOOST_AUTO_TEST_CASE(only_the_deciding_failure_is_reported) {
  Reports reports;
  ThreadPoolExecutor pool({.corePoolSize = 1, .onError = reports.handler()});
  const auto failed = [&] {
    auto future = pool.submit(Failing{});
    future.wait();
    return future;
  };
  BOOST_TEST(whenAny(failed(), readyWith(1)).get() == 1);
  BOOST_CHECK_THROW(whenAll(failed(), failed()).get(), Fault);
  pool.awaitIdle();
  BOOST_TEST(reports.size() == 0U);
  static_cast<void>(whenAny(failed(), failed()));
  pool.close();
  BOOST_TEST(reports.size() == 1U);
}

BOOST_AUTO_TEST_CASE(plain_boost_futures_are_accepted_and_only_abandoned) {
  boost::promise<int> foreign;
  auto both = whenAll(foreign.get_future(), boost::async(boost::launch::async, increment, 1));
  foreign.set_value(1);
  BOOST_CHECK(resultOf(std::move(both)) == std::tuple(1, 2));

  Promise<int> loser;
  BOOST_TEST(whenAny(boost::future<int>(loser.getFuture()), readyWith(3)).get() == 3);
  BOOST_TEST(loser.setValue(4));
  BOOST_TEST(faultOf(whenAny(boost::future<int>(failedWith(6)))) == 6);
  BOOST_TEST(resultOf(whenAny(boost::async(boost::launch::deferred, increment, 7))) == 8);
}

BOOST_AUTO_TEST_CASE(an_empty_range_or_an_invalid_future_is_refused) {
  BOOST_CHECK_THROW(static_cast<void>(whenAny(std::vector<Future<int>>())), std::invalid_argument);
  Future<int> good = readyWith(1);
  BOOST_CHECK_THROW(static_cast<void>(whenAny(std::move(good), Future<int>())),
                    std::invalid_argument);
  BOOST_TEST(good.valid());
  BOOST_CHECK_THROW(static_cast<void>(whenAny(std::move(good), std::move(good))),
                    std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(sources_that_finish_at_once_on_several_threads_decide_once) {
  Reports reports;
  ThreadPoolExecutor pool({.corePoolSize = 3, .onError = reports.handler()});
  for (int round = 0; round < 1000; ++round) {
    auto any =
        whenAny(pool.submit(Failing{}), pool.submit(increment, round).thenApply(pool, increment),
                pool.submit(increment, round + 1).orTimeout(1h));
    const bool stopped = round % 2 == 0 && any.cancel();
    any.awaitStopped();
    BOOST_REQUIRE(stopped ? any.isCancelled() : any.get() == round + 2);
  }
  pool.close();
  BOOST_TEST(reports.size() == 0U);
}

#ifdef __linux__
BOOST_AUTO_TEST_CASE(pending_combinators_start_no_threads) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  Promise<int> startsTheTimeoutThread;
  const auto timed = startsTheTimeoutThread.getFuture().orTimeout(1h);
  const auto before = threads();
  std::vector<Promise<int>> promises(10'000);
  std::vector<Future<int>> pending;
  for (Future<int>& source : futuresOf(promises)) {
    pending.push_back(whenAny(source.thenApply(increment).orTimeout(1h)));
  }
  const auto all = whenAll(std::move(pending));
  BOOST_TEST(threads() <= before);
  timed.cancel();
  all.cancel();
}
#endif

BOOST_AUTO_TEST_SUITE_END()
