#include <rota/rota.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <pthread.h>

#include "core/scope_exit.hpp"
#include "faults/fixtures.hpp"

BOOST_AUTO_TEST_SUITE(thread_start_failures)

using namespace rota;
using namespace rota::faults;
using namespace std::chrono_literals;

/// Fails the calls, counted from zero, that `fails` picks: by turns it throws and returns nothing.
ThreadFactory failingWhen(std::function<bool(int)> fails) {
  return [fails = std::move(fails),
          calls = std::make_shared<std::atomic<int>>(0)](std::function<void()> body) {
    const int call = (*calls)++;
    if (!fails(call)) {
      return boost::thread(std::move(body));
    }
    return call % 2 == 0 ? throw std::runtime_error("out of threads") : boost::thread();
  };
}

bool isForWantOfThread(const RejectedExecution& rejection) {
  return rejection.reason() == RejectedExecution::Reason::noThread;
}

BOOST_AUTO_TEST_CASE(with_no_worker_a_task_is_rejected_with_the_cause_and_never_runs) {
  for (const WorkQueue& queue : everyQueue(4)) {
    const Probe probe;
    std::atomic<bool> broken{true};
    const auto factory = [&broken](std::function<void()> body) {
      return broken ? throw std::runtime_error("out of threads") : boost::thread(std::move(body));
    };
    ScheduledThreadPoolExecutor pool({.corePoolSize = 2, .queue = queue, .threadFactory = factory});
    const auto namesCause = [](const RejectedExecution& rejection) {
      return isForWantOfThread(rejection) &&
             std::string_view(rejection.what()).find("out of threads") != std::string_view::npos;
    };
    BOOST_CHECK_EXCEPTION(pool.execute(probe), RejectedExecution, namesCause);
    BOOST_CHECK_EXCEPTION(pool.submit(probe), RejectedExecution, namesCause);
    BOOST_CHECK_EXCEPTION(pool.schedule(probe, 0s), RejectedExecution, namesCause);
    BOOST_CHECK_EXCEPTION(pool.scheduleAtFixedRate(probe, 0s, 1s), RejectedExecution, namesCause);
    BOOST_CHECK_EXCEPTION(pool.invokeAny(probe).get(), RejectedExecution, namesCause);
    BOOST_TEST(!pool.tryExecute(probe));
    BOOST_TEST(!pool.prestartCoreThread());
    BOOST_TEST(pool.stats().threadStartFailures >= 7U);

    broken = false;
    BOOST_TEST(goesOn(pool));
    BOOST_TEST(probe.runs() == 0);
    BOOST_TEST(probe.isOnlyCopy());
  }
}

BOOST_AUTO_TEST_CASE(a_pool_keeps_no_exception_of_its_thread_factory) {
  struct NoThread : std::runtime_error {
    explicit NoThread(const Probe& held) : std::runtime_error("out of threads"), probe(held) {}
    Probe probe;
  };
  const Probe probe;
  const auto factory = [&probe](const std::function<void()>&) -> boost::thread {
    throw NoThread(probe);
  };
  ThreadPoolExecutor pool({.threadFactory = factory});
  BOOST_CHECK_EXCEPTION(pool.execute([] {}), RejectedExecution, isForWantOfThread);
  BOOST_TEST(probe.isOnlyCopy());
}

BOOST_AUTO_TEST_CASE(one_surviving_thread_runs_what_racing_producers_got_in) {
  for (const WorkQueue& queue : everyQueue(4)) {
    for (int survivor = 0; survivor < 8; ++survivor) {
      const Probe probe;
      ThreadPoolExecutor pool(
          {.corePoolSize = 3,
           .maximumPoolSize = 5,
           .queue = queue,
           .rejection = RejectionPolicy::block(),
           .growth = survivor % 2 == 0 ? Growth::whenQueueFull : Growth::beforeQueueing,
           .threadFactory = failingWhen([survivor](int call) { return call != survivor; })});
      std::atomic<int> accepted{0};
      const auto produce = [&] {
        for (int task = 0; task < 20; ++task) {
          try {
            pool.execute(probe);
            ++accepted;
          } catch (const RejectedExecution&) {
            continue;
          }
        }
      };
      {
        const std::array producers{std::jthread(produce), std::jthread(produce),
                                   std::jthread(produce)};
      }
      BOOST_TEST(test::eventually([&] { return probe.runs() == accepted; }));
      BOOST_TEST(accepted >= 60 - survivor);
      BOOST_TEST(pool.getLargestPoolSize() == 1U);
      BOOST_TEST(goesOn(pool));
      BOOST_TEST(probe.runs() == accepted);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_accepted_timer_runs_though_no_further_thread_can_start) {
  ScheduledThreadPoolExecutor pool(
      {.corePoolSize = 0, .keepAlive = 0s, .threadFactory = failingWhen([](int call) {
                                             return call > 0;
                                           })});
  Future<int> future = pool.schedule(Probe(), 20ms);
  BOOST_TEST_REQUIRE(becomesReady(future));
  BOOST_TEST(future.get() == Probe::answer);
}

#ifdef __GLIBC__
/// While the result lives, the system refuses each thread that asks for the default stack.
auto refuseThreads() {
  pthread_attr_t usual;
  pthread_attr_t absurd;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&absurd);
  pthread_attr_setstacksize(&absurd, std::numeric_limits<std::size_t>::max() / 4);
  pthread_setattr_default_np(&absurd);
  pthread_attr_destroy(&absurd);
  return detail::ScopeExit([usual]() mutable {
    pthread_setattr_default_np(&usual);
    pthread_attr_destroy(&usual);
  });
}

BOOST_AUTO_TEST_CASE(a_task_is_rejected_if_the_system_refuses_the_first_worker) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  {
    const auto refusing = refuseThreads();
    BOOST_CHECK_EXCEPTION(pool.submit(Probe()), RejectedExecution, isForWantOfThread);
  }
  BOOST_TEST(goesOn(pool));
}

BOOST_AUTO_TEST_CASE(schedule_throws_if_the_system_refuses_the_timer_thread) {
  const Probe probe;
  ScheduledThreadPoolExecutor pool({.corePoolSize = 1});
  pool.prestartCoreThread();
  {
    const auto refusing = refuseThreads();
    BOOST_CHECK_THROW(pool.schedule(probe, 1ms), std::exception);
    BOOST_CHECK_THROW(pool.scheduleAtFixedRate(probe, 1ms, 1ms), std::exception);
  }
  BOOST_TEST(pool.jobs().empty());
  BOOST_TEST(pool.schedule(Probe(), 1ms).get() == Probe::answer);
  BOOST_TEST(goesOn(pool));
  BOOST_TEST(probe.runs() == 0);
  BOOST_TEST(probe.isOnlyCopy());
}

BOOST_AUTO_TEST_CASE(a_timeout_that_gets_no_thread_fails_its_future_and_cancels_the_task) {
  // A clock of its own, whose timeout thread no earlier test can have started.
  ThreadPoolExecutor pool({.corePoolSize = 1, .clock = std::make_shared<ManualClock>()});
  pool.pause();
  Future<int> task = pool.submit(Probe());
  const TaskHandle handle = task.handle();
  {
    const auto refusing = refuseThreads();
    Future<int> limited = task.orTimeout(1h);
    BOOST_TEST_REQUIRE(limited.isDone());
    BOOST_CHECK_THROW(limited.get(), boost::thread_resource_error);
  }
  BOOST_TEST(handle.isCancelled());
  pool.resume();
  BOOST_TEST(goesOn(pool));
}
#endif

BOOST_AUTO_TEST_SUITE_END()
