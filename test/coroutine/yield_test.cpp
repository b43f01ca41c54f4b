#include <rota/coroutine/async.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <atomic>

#include "coroutine/support.hpp"
#include "support/scale.hpp"

BOOST_FIXTURE_TEST_SUITE(yielding, rota::test::Stage)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

namespace {

Async<> noteEachTurn(Log<std::string>& log, std::string name, int turns) {
  for (int turn = 0; turn < turns; ++turn) {
    log.add(name);
    co_await delay(0s);
  }
}

/// Has a worker to itself, and leaves `count` coroutines that have yielded there, as it goes on to
/// a task that waits at the gate. The other worker is in `other` all the while.
struct Stranded {
  explicit Stranded(int count) {
    pool.execute(other.task());
    BOOST_REQUIRE(other.awaitArrivals(1));
    resultOf(pool.submit([this, count] {
      for (int made = 0; made < count; ++made) {
        futures.push_back(pool.submit({.name = "yielder"}, delay(0s)));
      }
      pool.execute(owner.task());
    }));
    BOOST_REQUIRE(owner.awaitArrivals(1));
  }

  ~Stranded() {
    owner.open();
    other.open();
  }

  Gate owner;
  Gate other;
  std::vector<Future<void>> futures;
  ThreadPoolExecutor pool{{.corePoolSize = 2}};
};

}  // namespace

BOOST_AUTO_TEST_CASE(it_comes_after_the_tasks_queued_before_it_and_ahead_of_the_rest) {
  start([this] {
    pool.execute(noteEachTurn(log, "a", 3));
    pool.execute(noteEachTurn(log, "b", 3));
    pool.execute([this] {
      log.add("early");
      pool.execute([this] { log.add("late"); });
    });
  });
  BOOST_TEST(log.entries() == Lines({"a", "b", "early", "a", "b", "late", "a", "b"}));
}

BOOST_AUTO_TEST_CASE(it_counts_and_shows_as_queued) {
  const Stranded stranded(3);
  BOOST_TEST(stranded.pool.stats().queued == 3U);
  const std::vector<TaskInfo> queued = stranded.pool.getQueue().snapshot();
  BOOST_TEST((queued.size() == 3U && queued.back().name == "yielder"));
}

BOOST_AUTO_TEST_CASE(an_idle_worker_takes_it_from_one_that_is_in_a_long_task) {
  Stranded stranded(100);
  stranded.other.open();
  BOOST_CHECK_NO_THROW(resultOf(whenAll(std::move(stranded.futures))));
}

BOOST_AUTO_TEST_CASE(so_does_a_worker_whose_own_coroutines_never_stop_yielding) {
  Gate blocked;
  std::atomic<int> begun = 0;
  ThreadPoolExecutor two({.corePoolSize = 2});
  const auto yieldForEver = [](std::atomic<int>& count) -> Async<> {
    for (++count;;) {
      co_await delay(0s);
    }
  };
  std::vector<Future<void>> endless(200);
  std::ranges::generate(endless, [&] { return two.submit(yieldForEver(begun)); });
  // One that is cancelled before it begins would never count as completed.
  BOOST_TEST(eventually([&begun] { return begun == 200; }));
  // It leaves its worker's share of them behind.
  two.execute(blocked.task());
  BOOST_TEST(blocked.awaitArrivals(1));
  auto spinner = two.submit(yieldForEver(begun));
  whenAll(std::move(endless)).cancel();
  BOOST_TEST(eventually([&two] { return two.stats().completed == 200; }));
  spinner.cancel();
  blocked.open();
}

BOOST_AUTO_TEST_CASE(no_worker_takes_a_later_task_before_it) {
  Stranded stranded(3);
  auto later = stranded.pool.submit(
      [&stranded] { return std::ranges::all_of(stranded.futures, &Future<void>::isDone); });
  stranded.other.open();
  BOOST_TEST(resultOf(std::move(later)));
}

BOOST_AUTO_TEST_CASE(a_cancel_that_races_it_never_interrupts_the_next_coroutine) {
  std::atomic<int> strays = 0;
  const auto yieldForEver = [](std::atomic<int>& interrupts, Gate& begun) -> Async<> {
    for (begun.pass();;) {
      co_await delay(0s);
      interrupts += boost::this_thread::interruption_requested() ? 1 : 0;
    }
  };
  Gate begun;
  begun.open();
  std::atomic<int> meant = 0;
  ThreadPoolExecutor one({.corePoolSize = 1});
  const auto bystander = one.submit(yieldForEver(strays, begun));
  for (int round = 1; round <= scaled(5'000, 1'000); ++round) {
    const auto victim = one.submit(yieldForEver(meant, begun));
    BOOST_REQUIRE(begun.awaitArrivals(static_cast<std::size_t>(round) + 1));
    victim.cancel();
    victim.awaitStopped();
  }
  const int seen = strays;
  bystander.cancel();
  BOOST_TEST(seen == 0);
}

BOOST_AUTO_TEST_CASE(shutdown_now_unwinds_it_and_does_not_hand_it_back) {
  Stranded stranded(3);
  BOOST_TEST(stranded.pool.shutdownNow().empty());
  BOOST_TEST(stranded.pool.awaitTermination(patience));
  BOOST_TEST(std::ranges::all_of(stranded.futures, &Future<void>::isDone));
}

BOOST_AUTO_TEST_SUITE_END()
