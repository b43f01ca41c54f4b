// What a task costs in allocations and clock reads, counted on every thread.

#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <array>
#include <atomic>
#include <ctime>
#include <functional>
#include <memory>
#include <thread>

#include "faults/heap.hpp"

#ifdef __linux__
#include <sys/syscall.h>
#include <unistd.h>

namespace rota::faults {
constinit std::atomic<std::int64_t> clockReads{0};  // A count; it orders nothing.
}

// Takes the place of the C library's, which every clock of std::chrono and Boost.Chrono calls.
// NOLINTNEXTLINE(readability-*,bugprone-reserved-identifier): the names are the C library's.
extern "C" int clock_gettime(clockid_t __clock_id, timespec* __tp) noexcept {
  rota::faults::clockReads.fetch_add(1, std::memory_order_relaxed);
  return static_cast<int>(syscall(SYS_clock_gettime, __clock_id, __tp));
}
#endif

BOOST_AUTO_TEST_SUITE(fast_path)

using namespace rota;
using namespace rota::faults;

// Enough to go through many of the default queue's blocks.
constexpr int tasks = 4096;

/// How far `meter` moves for `tasks` calls of `give`, in small bursts, once the pool is warm.
std::int64_t costOf(std::int64_t (*meter)(), ThreadPoolExecutor& pool,
                    const std::function<void()>& give) {
  const auto pass = [&] {
    const std::int64_t before = meter();
    for (int task = 1; task <= tasks; ++task) {
      give();
      if (task % 16 == 0) {
        pool.awaitIdle();
      }
    }
    return meter() - before;
  };
  pass();
  return pass();
}

struct Warm {
  std::atomic<int> runs{0};
  ThreadPoolExecutor pool{{.corePoolSize = 2}};

  std::int64_t allocationsOf(const std::function<void()>& give) {
    const std::int64_t cost = costOf(&allocations, pool, give);
    BOOST_TEST(runs == 2 * tasks);
    return cost;
  }
};

BOOST_FIXTURE_TEST_CASE(execute_of_a_small_callable_allocates_nothing, Warm) {
  BOOST_TEST(allocationsOf([&] { pool.execute([this] { ++runs; }); }) == 0);
}

BOOST_FIXTURE_TEST_CASE(execute_allocates_nothing_for_a_captured_shared_ptr, Warm) {
  const auto step = std::make_shared<int>(1);
  BOOST_TEST(allocationsOf([&] { pool.execute([this, step] { runs += *step; }); }) == 0);
}

BOOST_FIXTURE_TEST_CASE(execute_allocates_nothing_for_a_captured_unique_ptr, Warm) {
  std::vector<std::unique_ptr<int>> steps(std::size_t{2} * tasks);
  std::ranges::generate(steps, [] { return std::make_unique<int>(1); });
  auto next = steps.begin();
  const auto give = [&] { pool.execute([this, step = std::move(*next++)] { runs += *step; }); };
  BOOST_TEST(allocationsOf(give) == 0);
}

BOOST_FIXTURE_TEST_CASE(execute_of_a_large_callable_allocates_once, Warm) {
  const std::array<int, 256> steps{1};
  BOOST_TEST(allocationsOf([&] { pool.execute([this, steps] { runs += steps[0]; }); }) == tasks);
}

// Less, where the states come from slabs.
BOOST_FIXTURE_TEST_CASE(submit_and_get_allocate_at_most_once, Warm) {
  BOOST_TEST(allocationsOf([&] { pool.submit([this] { return ++runs; }).get(); }) <= tasks);
}

BOOST_FIXTURE_TEST_CASE(submit_allocates_once_for_a_large_callable_with_arguments, Warm) {
  const std::array<int, 256> steps{1};
  const auto add = [this, steps](std::size_t index) { runs += steps.at(index); };
  BOOST_TEST(allocationsOf([&] { pool.submit(add, 0U); }) == tasks);
}

#ifdef __linux__
std::int64_t clockReadsWith(bool timeTasks) {
  ThreadPoolExecutor pool({.corePoolSize = 2, .timeTasks = timeTasks});
  return costOf([] { return clockReads.load(); }, pool,
                [&] {
                  pool.execute([] {});
                  pool.submit([] {}).get();
                });
}

BOOST_AUTO_TEST_CASE(no_clock_is_read_unless_tasks_are_timed) {
  BOOST_TEST(clockReadsWith(false) == 0);
  BOOST_TEST(clockReadsWith(true) == 3 * 2 * tasks);
}
#endif

BOOST_AUTO_TEST_SUITE_END()
