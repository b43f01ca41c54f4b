#include <rota/service/scheduled_thread_pool_executor.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <chrono>
#include <memory>
#include <utility>

#include "pool/support.hpp"

BOOST_AUTO_TEST_SUITE(timer_keep_alive)

using namespace std::chrono_literals;

BOOST_AUTO_TEST_CASE(a_worker_kept_for_a_timer_times_out_once_that_is_cancelled) {
  const auto clock = std::make_shared<rota::ManualClock>();
  rota::ScheduledThreadPoolExecutor pool(rota::ScheduledOptions{
      .corePoolSize = 2, .keepAlive = 1s, .allowCoreThreadTimeOut = true, .clock = clock});
  auto later = pool.schedule([] {}, 1h);
  clock->advance(2s);
  BOOST_TEST(pool.getPoolSize() == 1U);
  pool.execute([] {});
  clock->advance(0s);
  BOOST_TEST(pool.getPoolSize() == 2U);

  later.cancel(false);
  clock->advance(2s);
  BOOST_TEST(pool.getPoolSize() == 0U);
}

BOOST_AUTO_TEST_CASE(a_worker_with_no_keep_alive_waits_for_the_timer_that_it_was_started_for) {
  const rota::test::Storm storm;
  for (int round = 0; round < 200; ++round) {
    const auto clock = std::make_shared<rota::ManualClock>();
    std::atomic<int> started = 0;
    const auto counting = [&started](auto body) {
      ++started;
      return boost::thread(std::move(body));
    };
    rota::ScheduledThreadPoolExecutor pool(rota::ScheduledOptions{
        .corePoolSize = 0, .keepAlive = 0s, .threadFactory = counting, .clock = clock});
    const auto later = pool.schedule([] {}, 1h);
    BOOST_REQUIRE_EQUAL(started.load(), 1);
    later.cancel();
    clock->advance(0s);
    BOOST_REQUIRE_EQUAL(pool.getPoolSize(), 0U);
  }
}

BOOST_AUTO_TEST_SUITE_END()
