#include <rota/asio.hpp>

#include <rota/rota.hpp>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/test/unit_test.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <numeric>
#include <thread>

#include "asio/support.hpp"
#include "support/log.hpp"

BOOST_AUTO_TEST_SUITE(asio_executor)

namespace asio = boost::asio;
using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

std::thread::id threadOf(ExecutorService& executor) {
  return executor.submit([] { return std::this_thread::get_id(); }).get();
}

Future<std::thread::id> postProbe(const asio::any_io_executor& executor) {
  Promise<std::thread::id> ran;
  auto future = ran.getFuture();
  asio::post(executor, [promise = std::move(ran)]() mutable {
    promise.setValue(std::this_thread::get_id());
  });
  return future;
}

struct Forwarder final : Executor {
  explicit Forwarder(Executor& to) : target(to) {}
  void execute(Task task) override { target.execute(std::move(task)); }
  Executor& target;
};

BOOST_AUTO_TEST_CASE(post_and_dispatch_run_on_the_pool) {
  SingleThreadExecutor pool;
  BOOST_TEST(awaited(postProbe(asioExecutor(pool))) == threadOf(pool));

  Promise<std::thread::id> ran;
  asio::dispatch(asioExecutor(pool), [&] { ran.setValue(std::this_thread::get_id()); });
  BOOST_TEST(awaited(ran.getFuture()) == threadOf(pool));
}

BOOST_AUTO_TEST_CASE(executors_are_equal_when_their_pools_are) {
  ThreadPoolExecutor one;
  ThreadPoolExecutor two;
  BOOST_TEST((asioExecutor(one) == asioExecutor(one)));
  BOOST_TEST((asioExecutor(one) != asioExecutor(two)));
}

BOOST_AUTO_TEST_CASE(handlers_pass_a_full_pool_whatever_its_queue_and_policy) {
  for (const auto& queue : {WorkQueue::lockFree(1), WorkQueue::locked(1), WorkQueue::priority(1),
                            WorkQueue::handoff()}) {
    for (const auto& policy :
         {RejectionPolicy::abort(), RejectionPolicy::callerRuns(), RejectionPolicy::discard(),
          RejectionPolicy::discardOldest(), RejectionPolicy::block()}) {
      Gate gate;
      ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue, .rejection = policy});
      const auto worker = pool.submit([&gate] {
                                gate.pass();
                                return std::this_thread::get_id();
                              })
                              .share();
      BOOST_TEST(gate.awaitArrivals(1));
      std::vector<Future<std::thread::id>> probes(5);
      std::ranges::generate(probes, [&pool] { return postProbe(asioExecutor(pool)); });
      if (policy == RejectionPolicy::discardOldest()) {
        pool.execute([] {});
      }
      gate.open();
      for (auto& probe : probes) {
        BOOST_TEST(awaited(std::move(probe)) == worker.get());
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_strand_keeps_order_on_every_kind_of_executor) {
  ThreadPoolExecutor bounded({.corePoolSize = 3, .queue = WorkQueue::lockFree(1)});
  ThreadPoolExecutor cached = Executors::newCachedThreadPool();
  ThreadPoolExecutor unbounded({.corePoolSize = 3});
  ScheduledThreadPoolExecutor scheduler({.corePoolSize = 2});
  SerialExecutor serial(bounded);
  TaskScope scope(bounded);
  Forwarder own(unbounded);
  std::vector<int> expected(300);
  std::iota(expected.begin(), expected.end(), 0);

  for (Executor* executor :
       std::initializer_list<Executor*>{&bounded, &cached, &scheduler, &serial, &scope, &own}) {
    const asio::any_io_executor strand = asio::make_strand(asioExecutor(*executor));
    std::vector<int> seen;
    for (const int n : expected) {
      asio::post(strand, [&seen, n] { seen.push_back(n); });
    }
    awaited(postProbe(strand));
    BOOST_TEST(seen == expected);
  }
  unbounded.close();
}

BOOST_AUTO_TEST_CASE(a_strand_keeps_order_on_a_users_executor_that_runs_tasks_inline) {
  struct Inline final : Executor {
    void execute(Task task) override { task(); }
  } own;
  const asio::any_io_executor strand = asio::make_strand(asioExecutor(own));
  std::string order;
  asio::post(strand, [&] {
    asio::post(strand, [&order] { order += 'b'; });
    order += 'a';
  });
  BOOST_TEST(order == "ab");
}

BOOST_AUTO_TEST_CASE(a_handler_that_throws_is_reported_and_its_strand_goes_on) {
  Reports reports;
  ThreadPoolExecutor pool({.corePoolSize = 2, .onError = reports.handler()});
  const asio::any_io_executor strand = asio::make_strand(asioExecutor(pool));
  asio::post(strand, [] { throw std::range_error("handler"); });
  awaited(postProbe(strand));
  pool.close();
  BOOST_REQUIRE(reports.size() == 1);
  BOOST_TEST(holds<std::range_error>(reports.entries()[0].error));
}

BOOST_AUTO_TEST_CASE(handlers_are_destroyed_unrun_after_shutdown_and_after_the_pool_is_gone) {
  auto pool = std::make_unique<ThreadPoolExecutor>(
      ThreadPoolOptions{.rejection = RejectionPolicy::callerRuns()});
  const AsioExecutor executor = asioExecutor(*pool);
  pool->shutdown();
  BOOST_CHECK_THROW(awaited(postProbe(executor)), boost::broken_promise);
  pool.reset();
  BOOST_CHECK_THROW(awaited(postProbe(executor)), boost::broken_promise);
}

BOOST_AUTO_TEST_CASE(a_refusal_by_a_users_executor_is_never_thrown_into_asio) {
  ThreadPoolExecutor pool;
  pool.shutdown();
  auto own = std::make_unique<Forwarder>(pool);
  const AsioExecutor executor = asioExecutor(*own);
  BOOST_CHECK_THROW(awaited(postProbe(executor)), boost::broken_promise);
  own.reset();
  BOOST_CHECK_THROW(awaited(postProbe(executor)), boost::broken_promise);
}

BOOST_AUTO_TEST_CASE(a_decorate_that_throws_is_reported_and_never_thrown_into_asio) {
  Reports reports;
  ThreadPoolExecutor pool({.decorate = [](Task) -> Task { throw std::range_error("decorate"); },
                           .onError = reports.handler()});
  BOOST_CHECK_THROW(awaited(postProbe(asioExecutor(pool))), boost::broken_promise);
  BOOST_REQUIRE(reports.size() == 1);
  BOOST_TEST(holds<std::range_error>(reports.entries()[0].error));
}

BOOST_AUTO_TEST_CASE(a_timer_completes_on_the_pool_when_it_fires_or_is_cancelled) {
  SingleThreadExecutor pool;
  for (const bool cancel : {false, true}) {
    asio::steady_timer timer(asioExecutor(pool), cancel ? 1h : 1ms);
    Promise<std::pair<bool, std::thread::id>> ended;
    timer.async_wait([&ended](boost::system::error_code error) {
      ended.setValue({error == asio::error::operation_aborted, std::this_thread::get_id()});
    });
    if (cancel) {
      timer.cancel();
    }
    const auto [aborted, thread] = awaited(ended.getFuture());
    BOOST_TEST(aborted == cancel);
    BOOST_TEST(thread == threadOf(pool));
  }
}

/// Runs handlers on the thread that brings them, which for a timer is Asio's.
struct OnAsiosThread final : Executor {
  ~OnAsiosThread() override { detach(); }
  void execute(Task task) override { task(); }
};

template <class Ask>
Future<bool> askOnExpiry(asio::steady_timer& timer, Ask ask) {
  Promise<bool> answer;
  auto future = answer.getFuture();
  timer.async_wait([ask, promise = std::move(answer)](boost::system::error_code error) mutable {
    promise.setValue(!error && ask());
  });
  return future;
}

Future<bool> expiryOf(asio::steady_timer& timer) {
  return askOnExpiry(timer, [] { return true; });
}

BOOST_AUTO_TEST_CASE(the_thread_that_waits_for_events_blocks_signals) {
  OnAsiosThread direct;
  asio::steady_timer timer(asioExecutor(direct), 1ms);
  BOOST_TEST(awaited(askOnExpiry(timer, [] {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return sigismember(&blocked, SIGTERM) == 1 && sigismember(&blocked, SIGINT) == 1;
  })));
}

// ThreadSanitizer cannot follow a thread that is started after a fork.
#if defined(__SANITIZE_THREAD__)
constexpr bool childMayStartThreads = false;
#elif defined(__has_feature)
constexpr bool childMayStartThreads = !__has_feature(thread_sanitizer);
#else
constexpr bool childMayStartThreads = true;
#endif

/// Sets a timer for an hour, then sees a short one fire.
[[noreturn]] void useTimersInChild(const AsioExecutor& executor) {
  std::signal(SIGALRM, SIG_DFL);
  alarm(static_cast<unsigned>(patience.count()));
  asio::steady_timer late(executor, 1h);
  const auto pending = expiryOf(late);
  asio::steady_timer soon(executor, 1ms);
  _exit(expiryOf(soon).get() ? 0 : 1);
}

BOOST_AUTO_TEST_CASE(timers_fire_on_both_sides_of_a_fork,
                     *boost::unit_test::enable_if<childMayStartThreads>()) {
  OnAsiosThread direct;
  asio::steady_timer timer(asioExecutor(direct), 1ms);
  BOOST_TEST(awaited(expiryOf(timer)));
  const pid_t child = fork();
  if (child == 0) {
    useTimersInChild(asioExecutor(direct));
  }
  timer.expires_after(20ms);
  auto fired = expiryOf(timer);
  int status = -1;
  waitpid(child, &status, 0);
  BOOST_TEST(status == 0);
  BOOST_TEST(awaited(std::move(fired)));
}

#ifdef BOOST_ASIO_HAS_CO_AWAIT

asio::awaitable<void> waitThenAsk(ExecutorService& pool, Promise<bool> onPool) {
  asio::steady_timer timer(co_await asio::this_coro::executor, 1ms);
  co_await timer.async_wait(asio::use_awaitable);
  auto asked = pool.submit([] { return std::this_thread::get_id(); });
  const std::thread::id worker = co_await asyncGet(std::move(asked), asio::use_awaitable);
  onPool.setValue(worker == std::this_thread::get_id());
}

Future<bool> spawn(SingleThreadExecutor& pool) {
  Promise<bool> onPool;
  auto future = onPool.getFuture();
  asio::co_spawn(asio::any_io_executor(asioExecutor(pool)), waitThenAsk(pool, std::move(onPool)),
                 asio::detached);
  return future;
}

BOOST_AUTO_TEST_CASE(a_coroutine_awaits_timers_and_its_own_pool_without_holding_the_thread) {
  SingleThreadExecutor pool;
  BOOST_TEST(awaited(spawn(pool)));
}

BOOST_AUTO_TEST_CASE(a_coroutine_spawned_after_shutdown_is_destroyed) {
  SingleThreadExecutor pool;
  pool.shutdown();
  BOOST_CHECK_THROW(awaited(spawn(pool)), boost::broken_promise);
}

#endif

BOOST_AUTO_TEST_SUITE_END()
