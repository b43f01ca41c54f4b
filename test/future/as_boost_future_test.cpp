// A rota future is a boost::future, to code that knows no more than that.

#include <rota/future/future.hpp>

#include <rota/future/combinators.hpp>
#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <cstdint>
#include <functional>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(as_a_boost_future)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

/// One of rota's futures, into which a plain one has been assigned.
Future<int> holding(boost::future<int> plain) {
  Future<int> future = readyWith(-1);
  static_cast<boost::future<int>&>(future) = std::move(plain);
  return future;
}

BOOST_AUTO_TEST_CASE(a_foreign_future_that_was_assigned_can_be_watched) {
  boost::promise<int> promise;
  Future<int> future = holding(promise.get_future());
  BOOST_CHECK(future.handle() == TaskHandle());
  BOOST_TEST(future.valid());
  BOOST_TEST(!future.isDone());
  BOOST_CHECK(future.wait_for(0s) == boost::future_status::timeout);
  promise.set_value(7);
  BOOST_CHECK(future.wait_until(std::chrono::steady_clock::now()) == boost::future_status::ready);
  future.awaitStopped();
  BOOST_TEST(future.isDone());
  BOOST_TEST(!future.cancel());
  BOOST_TEST(!future.isCancelled());
  BOOST_TEST(!future.get_exception_ptr());
  BOOST_TEST(future.get() == 7);
  BOOST_TEST(!future.valid());
}

BOOST_AUTO_TEST_CASE(a_foreign_future_that_was_assigned_can_be_composed) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  const std::vector<std::function<Future<int>(Future<int>)>> uses{
      [](Future<int> f) { return f; },
      [](Future<int> f) { return f.then([](Future<int> ready) { return ready.get(); }); },
      [&](Future<int> f) { return f.thenApply(pool, [](int n) { return n; }); },
      [](Future<int> f) { return f.thenCompose(readyWith); },
      [](Future<int> f) { return readyWith(0).thenCompose([&](int) { return std::move(f); }); },
      [](Future<int> f) { return f.orTimeout(1h); },
      [](Future<int> f) { return whenAny(std::move(f)); }};
  for (const auto& use : uses) {
    BOOST_TEST(resultOf(use(holding(boost::make_ready_future(7)))) == 7);
    boost::promise<int> promise;
    auto later = use(holding(promise.get_future()));
    promise.set_value(8);
    BOOST_TEST(resultOf(std::move(later)) == 8);
    boost::promise<int> failing;
    auto failed = use(holding(failing.get_future()));
    failing.set_exception(Fault(9));
    BOOST_TEST(faultOf(std::move(failed)) == 9);
  }
}

BOOST_AUTO_TEST_CASE(a_foreign_future_may_be_swapped_in_and_dropped) {
  boost::promise<int> promise;
  boost::future<int> plain = promise.get_future();
  {
    Future<int> future = readyWith(1);
    plain.swap(future);
    BOOST_TEST(!future.isDone());
  }
  promise.set_value(2);
  BOOST_TEST(plain.get() == 1);
}

BOOST_AUTO_TEST_CASE(a_failure_that_is_read_through_boosts_members_is_not_reported) {
  Reports reports;
  ThreadPoolExecutor pool({.corePoolSize = 1, .onError = reports.handler()});
  BOOST_TEST(pool.submit(Failing{}).get_or(5) == 5);
  const int fallback = 6;
  BOOST_TEST(pool.submit(Failing{}).get_or(fallback) == 6);
  BOOST_TEST(static_cast<bool>(pool.submit(Failing{}).get_exception_ptr()));
  pool.awaitIdle();
  BOOST_TEST(reports.size() == 0U);
  pool.submit(Failing{}).wait();
  pool.close();
  BOOST_TEST(reports.size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_lazy_future_is_started_by_a_wait_for_a_combinator) {
  const std::vector<std::function<int(boost::future<int>)>> reads{
      [](boost::future<int> f) { return std::get<0>(whenAll(std::move(f)).get()); },
      [](boost::future<int> f) { return whenAny(std::move(f)).get(); }};
  for (const auto& read : reads) {
    boost::promise<int> lazy;
    bool started = false;
    const std::function<void(boost::promise<int>&)> compute = [&](boost::promise<int>& self) {
      if (!std::exchange(started, true)) {
        self.set_value(7);
      }
    };
    lazy.set_wait_callback(compute);
    BOOST_TEST(read(lazy.get_future()) == 7);
  }
}

/// Counts the times that one is made at an address that does not suit it.
struct alignas(1024) Wide {
  Wide() { check(); }
  Wide(Wide&& /*other*/) noexcept { check(); }

  void check() {
    // Volatile, or the compiler would take the alignment on trust.
    const volatile auto address = reinterpret_cast<std::uintptr_t>(this);
    misplaced += address % alignof(Wide) == 0 ? 0 : 1;
  }

  static inline std::atomic<int> misplaced{0};
};

BOOST_AUTO_TEST_CASE(an_over_aligned_result_is_aligned_wherever_it_is_kept) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  std::vector<Future<Wide>> kept;  // So that no address is used twice.
  for (int i = 0; i < 100; ++i) {
    Promise<Wide> promise;
    promise.setValue(Wide());
    kept.push_back(promise.getFuture());
    kept.push_back(pool.submit([] { return Wide(); }));
    kept.push_back(readyWith(0).thenApply([capture = Wide()](int) { return Wide(); }));
  }
  for (Future<Wide>& future : kept) {
    future.get();
  }
  BOOST_TEST(Wide::misplaced == 0);
}

BOOST_AUTO_TEST_SUITE_END()
