#include "queue/backlog.hpp"

#include <rota/rota.hpp>

#include <boost/test/unit_test.hpp>

#include <memory>
#include <vector>

#include "support/log.hpp"

BOOST_AUTO_TEST_SUITE(backlog)

BOOST_AUTO_TEST_CASE(dead_entries_do_not_pile_up_in_a_queue_that_stands_still) {
  using rota::WorkQueue;
  for (const WorkQueue& queue : {WorkQueue::segmented(), WorkQueue::segmented(20),
                                 WorkQueue::lockFree(), WorkQueue::priority()}) {
    rota::test::Log<int> ran;
    rota::ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
    pool.pause();
    std::vector<boost::weak_ptr<rota::detail::Node>> cancelled;
    std::vector<int> live;
    for (int i = 0; i < 20'000; ++i) {
      const auto future = pool.submit([&ran, i] { ran.add(i); });
      if (i % 1'500 == 0) {
        live.push_back(i);
      } else {
        future.cancel();
        cancelled.emplace_back(rota::detail::FutureAccess::nodeOf(future.handle()));
      }
    }
    BOOST_TEST(std::ranges::count_if(cancelled, [](auto& state) { return !state.expired(); }) <=
               4'097);
    BOOST_TEST(pool.getQueue().size() == live.size());
    BOOST_TEST(pool.getQueue().snapshot().size() == live.size());
    pool.close();
    BOOST_TEST(ran.entries() == live);
  }
}

BOOST_AUTO_TEST_SUITE_END()
