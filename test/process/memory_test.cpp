// The memory of a whole process: what one burst leaves resident, and what happens when none is
// left.

#include <rota/rota.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include "support/scale.hpp"

// A sanitizer has a heap of its own, which neither shrinks nor survives a limit.
#if defined(__linux__) && defined(__GLIBC__) && !defined(ROTA_PORTABLE) && \
    !defined(ROTA_TEST_SANITIZED)

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <random>
#include <vector>

#include "core/chaos.hpp"
#include "process/child.hpp"
#include "support/waiting.hpp"

BOOST_AUTO_TEST_SUITE(process_memory)

using namespace rota;
using namespace rota::process;
using namespace std::chrono_literals;

using Action = std::function<void()>;

constexpr long mib = 1L << 20;
const Action noWork = [] {};

struct Bytes {
  long mapped = 0;
  long resident = 0;  ///< Less what files back.
};

Bytes bytesOfProcess() {
  malloc_trim(0);  // So that what is left is not the C library's.
  long mapped = 0;
  long resident = 0;
  long shared = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> shared;
  return {mapped * getpagesize(), (resident - shared) * getpagesize()};
}

/// Runs `burst` for a few tasks and then for `count`, and says so if that left much resident.
void expectLittleLeftBy(int count, const std::function<void(int)>& burst) {
  detail::setChaos(1, 0);
  burst(10);
  const long before = bytesOfProcess().resident;
  burst(count);
  if (const long left = bytesOfProcess().resident - before; left > 16 * mib) {
    say(std::to_string(left / mib) + " MiB stayed");
  }
}

constexpr int many = 100'000;  // Their futures take 50 MiB.

BOOST_AUTO_TEST_CASE(a_few_futures_that_survive_a_burst_do_not_pin_the_memory_of_the_rest) {
  const auto program = [] {
    ThreadPoolExecutor pool({.corePoolSize = 1});
    std::vector<Future<void>> survivors;
    expectLittleLeftBy(many, [&](int count) {
      pool.pause();
      for (int i = 0; i < count; ++i) {
        if (auto future = pool.submit(noWork); i % 3000 == 0) {
          survivors.push_back(std::move(future));
        }
      }
      pool.resume();
      pool.awaitIdle();
    });
  };
  BOOST_TEST(transcriptOf(program) == "exit 0");
}

BOOST_AUTO_TEST_CASE(futures_that_die_in_any_order_give_their_memory_back) {
  const auto program = [] {
    ThreadPoolExecutor pool({.corePoolSize = 4, .queue = WorkQueue::priority()});
    std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): the same each time.
    expectLittleLeftBy(many, [&](int count) {
      pool.pause();
      for (int i = 0; i < count; ++i) {
        pool.submit({.priority = static_cast<int>(random() % 100'000)}, noWork);
      }
      pool.resume();
      pool.awaitIdle();
    });
  };
  BOOST_TEST(transcriptOf(program) == "exit 0");
}

BOOST_AUTO_TEST_CASE(timers_that_fire_in_any_order_give_their_memory_back) {
  const auto program = [] {
    const auto clock = std::make_shared<ManualClock>();
    ScheduledThreadPoolExecutor timers({.corePoolSize = 1, .clock = clock});
    expectLittleLeftBy(many, [&](int count) {
      for (long i = 0; i < count; ++i) {
        timers.schedule(noWork, 1s + 1us * (i * 7919 % count));
      }
      clock->jump(2s);
      clock->advance(0s);
    });
  };
  BOOST_TEST(transcriptOf(program) == "exit 0");
}

BOOST_AUTO_TEST_CASE(idle_pools_do_not_keep_the_memory_of_their_last_backlog) {
  const auto program = [] {
    std::vector<ThreadPoolExecutor> pools;
    while (pools.size() < 40) {
      pools.emplace_back(ThreadPoolOptions{.corePoolSize = 1});
    }
    expectLittleLeftBy(10'000, [&](int count) {
      for (ThreadPoolExecutor& pool : pools) {
        pool.pause();
        for (int i = 0; i < count; ++i) {
          pool.execute([] {});
        }
        pool.resume();
        pool.awaitIdle();
      }
    });
  };
  BOOST_TEST(transcriptOf(program) == "exit 0");
}

void limitMemory() {
  const rlimit limit{static_cast<rlim_t>(bytesOfProcess().mapped + 4 * mib), RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
}

/// An emulator ignores the limit, since it needs memory itself.
boost::test_tools::assertion_result memoryCanBeLimited(boost::unit_test::test_unit_id /*test*/) {
  return transcriptOf([] {
           limitMemory();
           void* volatile block = std::malloc(256 * mib);
           std::_Exit(block == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
         }) == "exit 0";
}

void useUpMemory() {
  limitMemory();
  for (std::size_t size = mib; size > 0; size = size > 1024 ? size / 2 : size - 8) {
    for (void* volatile block = &size; block != nullptr;) {
      block = std::malloc(size);
    }
  }
}

/// A worker is held at its start or in its first task, until there is no memory left. It then goes
/// on with the task that `prepare` gave, and may meet `std::bad_alloc`, but the process lives.
void expectToSurvive(const std::function<Action(ExecutorService&)>& prepare) {
  for (const bool isNew : {true, false}) {
    const auto program = [&] {
      mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): or each thread has a reserve.
      test::Gate gate;
      ThreadPoolOptions options{.corePoolSize = 1, .onError = [](const auto&...) {}};
      if (isNew) {
        options.onThreadStart = gate.task();
      }
      ThreadPoolExecutor pool(std::move(options));
      pool.execute(isNew ? noWork : gate.task());
      pool.execute(prepare(pool));
      const bool held = gate.awaitArrivals(1);
      useUpMemory();
      gate.open();
      pool.awaitIdle();
      pool.close();
      std::_Exit(held ? EXIT_SUCCESS : EXIT_FAILURE);
    };
    BOOST_TEST_INFO((isNew ? "on a new worker" : "on an old worker"));
    BOOST_TEST(transcriptOf(program) == "done; exit 0");
  }
}

/// Says "done" after `action`, even if that runs out of memory.
Action trying(const Action& action) {
  return [action] {
    try {
      action();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is a fair answer.
    }
    say("done");
  };
}

BOOST_AUTO_TEST_CASE(a_worker_with_no_memory_left_goes_on_taking_tasks,
                     *boost::unit_test::precondition(memoryCanBeLimited)) {
  expectToSurvive([](ExecutorService&) { return trying(noWork); });
}

BOOST_AUTO_TEST_CASE(a_worker_with_no_memory_left_may_submit_sleep_and_free_futures,
                     *boost::unit_test::precondition(memoryCanBeLimited)) {
  expectToSurvive([](ExecutorService& pool) { return trying([&] { pool.submit(noWork).get(); }); });
  expectToSurvive([](ExecutorService&) { return trying([] { this_task::sleepFor(1us); }); });
  expectToSurvive([](ExecutorService& pool) {
    for (int i = 0; i < 1000; ++i) {
      pool.submit(noWork);
    }
    return trying(noWork);
  });
}

BOOST_AUTO_TEST_SUITE_END()

#endif
