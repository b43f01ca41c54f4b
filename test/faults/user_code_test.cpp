// Whatever of the user's code the library calls may throw.

#include <rota/rota.hpp>

#include <boost/test/unit_test.hpp>

#include "faults/fixtures.hpp"
#include "support/log.hpp"

BOOST_AUTO_TEST_SUITE(throwing_user_code)

using namespace rota;
using namespace rota::faults;
using namespace std::chrono_literals;

constexpr auto throwFault = [](const auto&...) { throw Fault(); };

bool allAreFaults(const test::Reports& reports) {
  return std::ranges::all_of(reports.entries(), [](const test::Report& report) {
    return test::holds<Fault>(report.error);
  });
}

BOOST_AUTO_TEST_CASE(each_hook_that_throws_is_reported_and_costs_no_task_or_thread) {
  const Probe probe;
  test::Reports reports;
  ThreadPoolExecutor pool({.corePoolSize = 1,
                           .onThreadStart = throwFault,
                           .onThreadExit = throwFault,
                           .beforeExecute = throwFault,
                           .afterExecute = throwFault,
                           .terminated = throwFault,
                           .onError = reports.handler()});
  pool.execute(probe);
  BOOST_TEST(pool.submit(probe).get() == Probe::answer);
  BOOST_TEST(goesOn(pool));
  BOOST_TEST(probe.runs() == 2);
  BOOST_TEST(reports.size() == 3U + 2 * 3);  // Once for three hooks, and for each task for two.
  BOOST_TEST(allAreFaults(reports));
}

BOOST_AUTO_TEST_CASE(an_on_error_that_throws_stops_nothing) {
  std::atomic<int> calls{0};
  ScheduledThreadPoolExecutor pool(
      {.name = "expected-noise",
       .corePoolSize = 1,
       .onThreadStart = throwFault,
       .onError = [&calls](const std::exception_ptr&, const TaskInfo&) {
         ++calls;
         throw Fault();
       }});
  pool.execute([] { throw Fault(); });
  pool.submit([] { throw Fault(); }).wait();
  BOOST_CHECK_THROW(pool.scheduleAtFixedRate([] { throw Fault(); }, 0s, 1h).get(), Fault);
  BOOST_TEST(goesOn(pool));
  BOOST_TEST(calls == 4);
}

BOOST_AUTO_TEST_CASE(what_a_rejection_handler_throws_reaches_the_caller_or_the_future) {
  const Probe probe;
  ThreadPoolExecutor pool(
      {.corePoolSize = 1, .queue = WorkQueue::locked(1), .rejection = throwFault});
  pool.pause();
  Future<int> queued = pool.submit(Probe());
  BOOST_CHECK_THROW(pool.execute(probe), Fault);
  BOOST_CHECK_THROW(pool.submit(probe), Fault);
  BOOST_CHECK_THROW(pool.invokeAny(probe).get(), Fault);
  BOOST_CHECK_THROW(SerialExecutor(pool).submit(probe).get(), Fault);
  pool.resume();
  BOOST_TEST(queued.get() == Probe::answer);
  BOOST_TEST(goesOn(pool));
  BOOST_TEST(probe.runs() == 0);
  BOOST_TEST(probe.isOnlyCopy());
}

BOOST_AUTO_TEST_CASE(a_decorator_that_throws_fails_the_call) {
  const Probe probe;
  bool broken = true;
  ScheduledThreadPoolExecutor pool({.corePoolSize = 1, .decorate = [&broken](Task task) {
                                      return broken ? throw Fault() : std::move(task);
                                    }});
  BOOST_CHECK_THROW(pool.execute(probe), Fault);
  BOOST_CHECK_THROW(pool.submit(probe), Fault);
  BOOST_CHECK_THROW(pool.schedule(probe, 0s), Fault);
  BOOST_CHECK_THROW(pool.scheduleAtFixedRate(probe, 0s, 1s), Fault);
  BOOST_CHECK_THROW(pool.invokeAny(probe).get(), Fault);
  BOOST_CHECK_THROW(TaskScope(pool).execute(probe), Fault);
  broken = false;
  BOOST_TEST(goesOn(pool));
  BOOST_TEST(probe.runs() == 0);
  BOOST_TEST(probe.isOnlyCopy());
}

/// Move-only, and each move burns the fuse, which throws as it runs out.
struct Brittle {
  Brittle(const Probe& counted, std::atomic<int>& movesLeft) : probe(counted), fuse(&movesLeft) {}
  // NOLINTNEXTLINE(performance-noexcept-move-constructor, performance-move-constructor-init)
  Brittle(Brittle&& other) : probe(other.probe), fuse(other.fuse) {
    if ((*fuse)-- == 0) {
      throw Fault();
    }
  }
  int operator()() const { return probe(); }

  Probe probe;
  std::atomic<int>* fuse;
};

/// Has the first move throw, then the second, and so on. `use` must end by calling the object.
void atEachMove(void (*use)(ScheduledThreadPoolExecutor&, Brittle&&)) {
  bool struck = true;
  for (int moves = 0; struck; ++moves) {
    const Probe probe;
    std::atomic<int> fuse{moves};
    test::Reports reports;
    ScheduledThreadPoolExecutor pool({.corePoolSize = 1, .onError = reports.handler()});
    pool.prestartCoreThread();
    bool threw = false;
    try {
      use(pool, Brittle(probe, fuse));
    } catch (const Fault&) {
      threw = true;
    }
    BOOST_TEST_CONTEXT("moves granted " << moves) {
      BOOST_TEST(goesOn(pool));
      struck = fuse < 0;
      BOOST_TEST((struck || moves > 0));
      BOOST_TEST(threw == struck);
      BOOST_TEST(probe.runs() == (threw ? 0 : 1));
      BOOST_TEST(reports.size() == 0U);
      BOOST_TEST(probe.isOnlyCopy());
    }
  }
}

BOOST_AUTO_TEST_CASE(a_callable_whose_move_throws_fails_the_call) {
  using Pool = ScheduledThreadPoolExecutor;
  atEachMove([](Pool& pool, Brittle&& task) { pool.execute(std::move(task)); });
  atEachMove([](Pool& pool, Brittle&& task) { pool.submit(std::move(task)).get(); });
  atEachMove([](Pool& pool, Brittle&& task) { pool.schedule(std::move(task), 0s).get(); });
  atEachMove([](Pool& pool, Brittle&& task) { pool.invokeAny(std::move(task)).get(); });
  atEachMove([](Pool& pool, Brittle&& task) {
    pool.submit(Probe()).thenApply(pool, [kept = std::move(task)](int) { return kept(); }).get();
  });
}

BOOST_AUTO_TEST_CASE(an_argument_or_result_whose_move_throws_fails_the_call_or_the_future) {
  atEachMove([](ScheduledThreadPoolExecutor& pool, Brittle&& value) {
    constexpr auto same = [](Brittle passed) { return passed; };
    whenAny(pool.submit(same, std::move(value)).thenApply(pool, same)).get()();
  });
}

BOOST_AUTO_TEST_SUITE_END()
