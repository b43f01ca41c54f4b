#include <rota/pool/rejection_policy.hpp>

#include <rota/service/scheduled_thread_pool_executor.hpp>

#include "pool/support.hpp"

BOOST_AUTO_TEST_SUITE(rejection_handlers)

using namespace rota;
using namespace rota::test;

template <class Pool, class Options>
void expectHandlerToReadFigures() {
  std::optional<PoolStats> seen;
  const RejectionPolicy::Handler handler = [&seen](Task, Executor& executor) {
    if (const auto* own = dynamic_cast<Pool*>(&executor)) {
      seen = own->stats();
    }
  };
  Gate gate;
  Pool made(Options{
      .name = "full", .corePoolSize = 1, .queue = WorkQueue::segmented(1), .rejection = handler});
  Pool pool(std::move(made));  // The handler must not be shown the object that was moved from.
  occupy(pool, gate);
  pool.execute(nothing);
  pool.execute(nothing);
  gate.open();
  BOOST_REQUIRE(seen);
  BOOST_TEST(seen->name == "full");
  BOOST_TEST(seen->queued == 1U);
  BOOST_TEST(seen->active == 1U);
}

BOOST_AUTO_TEST_CASE(a_handler_is_given_the_pool_as_its_own_class) {
  expectHandlerToReadFigures<ThreadPoolExecutor, ThreadPoolOptions>();
  expectHandlerToReadFigures<SingleThreadExecutor, ThreadPoolOptions>();
  expectHandlerToReadFigures<ScheduledThreadPoolExecutor, ScheduledOptions>();
}

BOOST_AUTO_TEST_SUITE_END()
