#include <rota/pool/queue_view.hpp>

#include <string>

#include "pool/support.hpp"

BOOST_AUTO_TEST_SUITE(queueing)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

std::string namesIn(const QueueView& queue) {
  std::string names;
  for (const TaskInfo& task : queue.snapshot()) {
    names += task.name;
  }
  return names;
}

BOOST_AUTO_TEST_CASE(capacity_is_exact_beyond_what_boost_lockfree_can_fix) {
  onEachQueue(66'000, [](WorkQueue queue) {
    ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
    pool.pause();
    std::size_t accepted = 0;
    while (accepted <= 66'000 && pool.tryExecute(nothing)) {
      ++accepted;
    }
    BOOST_TEST(accepted == 66'000U);
    BOOST_TEST(pool.getQueue().size() == pool.getQueue().capacity());
    BOOST_TEST(pool.shutdownNow().size() == 66'000U);
  });
}

BOOST_AUTO_TEST_CASE(only_the_priority_queue_reorders_and_it_keeps_ties_in_order) {
  onEachQueue(WorkQueue::unbounded, [](WorkQueue queue) {
    std::string ran;
    ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
    pool.pause();
    for (const auto& [name, priority] :
         {std::pair("a", 0), {"b", 5}, {"c", -1}, {"d", 5}, {"e", 0}}) {
      pool.execute({.name = name, .priority = priority}, [&ran, letter = name] { ran += letter; });
    }
    const std::string expected = queue.kind() == WorkQueue::Kind::priority ? "bdaec" : "abcde";
    BOOST_TEST(namesIn(pool.getQueue()) == expected);
    pool.close();
    BOOST_TEST(ran == expected);
  });
}

BOOST_AUTO_TEST_CASE(a_cancelled_or_removed_task_stops_counting_at_once) {
  for (const std::size_t capacity : {std::size_t{3}, WorkQueue::unbounded}) {
    onEachQueue(capacity, [](WorkQueue queue) {
      ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
      pool.pause();
      auto a = pool.submit({.name = "a"}, nothing);
      pool.execute({.name = "b"}, nothing);
      const auto c = pool.submit({.name = "c"}, nothing);
      a.cancel();
      BOOST_TEST(pool.remove(c.handle()));
      BOOST_TEST(c.isCancelled());
      BOOST_TEST(pool.getQueue().size() == 1U);
      pool.execute({.name = "d"}, nothing);
      pool.execute({.name = "e"}, nothing);
      BOOST_TEST(namesIn(pool.getQueue()) == "bde");
      pool.purge();
      BOOST_TEST(namesIn(pool.getQueue()) == "bde");
      BOOST_TEST(pool.getTaskCount() == 3U);
      pool.close();
      BOOST_TEST(pool.getCompletedTaskCount() == 3U);
    });
  }
}

BOOST_AUTO_TEST_CASE(remove_leaves_a_task_that_is_not_in_this_queue) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  ThreadPoolExecutor other;
  const auto running = pool.submit(gate.task());
  const auto queued = pool.submit(nothing);
  BOOST_TEST(gate.awaitArrivals(1));
  BOOST_TEST(!pool.remove(running.handle()));
  BOOST_TEST(!other.remove(queued.handle()));
  BOOST_TEST(!pool.remove(TaskHandle()));
  BOOST_TEST(!running.isDone());
  BOOST_TEST(!queued.isDone());
  gate.open();
}

BOOST_AUTO_TEST_CASE(a_pause_holds_the_queue_and_lets_running_tasks_end) {
  onEachQueue(1, [](WorkQueue queue) {
    Gate gate;
    ThreadPoolExecutor pool({.corePoolSize = 2, .maximumPoolSize = 4, .queue = queue});
    occupy(pool, gate);
    pool.pause();
    auto held = pool.submit(nothing);
    BOOST_CHECK(refusalOf([&] { pool.execute(nothing); }) == Reason::saturated);
    gate.open();
    BOOST_TEST(eventually([&pool] { return pool.getActiveCount() == 0; }));
    BOOST_TEST(pool.isPaused());
    BOOST_TEST(!held.isDone());
    BOOST_TEST(!pool.awaitIdle(0s));
    pool.resume();
    pool.awaitIdle();
    BOOST_TEST(held.isDone());
  });
}

BOOST_AUTO_TEST_CASE(a_paused_handoff_pool_takes_nothing) {
  ThreadPoolExecutor pool({.corePoolSize = 1, .queue = WorkQueue::handoff()});
  pool.pause();
  BOOST_TEST(!pool.tryExecute(nothing));
  pool.resume();
  BOOST_TEST(pool.tryExecute(nothing));
}

BOOST_AUTO_TEST_SUITE_END()
