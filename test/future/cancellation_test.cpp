#include <rota/future/task_handle.hpp>

#include <rota/core/this_task.hpp>
#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "support/futures.hpp"

BOOST_AUTO_TEST_SUITE(cancellation)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

bool interruptPending() {
  return boost::this_thread::interruption_requested();
}

BOOST_AUTO_TEST_CASE(cancelling_a_queued_task_destroys_its_captures_and_it_never_runs) {
  bool ran = false;
  bool destroyed = false;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  pool.pause();
  auto future =
      pool.submit([&, capture = onDestruction([&] { destroyed = true; })] { ran = true; });
  BOOST_TEST(!future.isDone());
  BOOST_TEST(future.cancel(false));
  BOOST_TEST(destroyed);
  BOOST_TEST((future.is_ready() && future.isDone() && future.isCancelled()));
  BOOST_TEST(!future.cancel());
  BOOST_CHECK_THROW(future.get(), Cancelled);
  pool.close();
  BOOST_TEST(!ran);
}

BOOST_AUTO_TEST_CASE(a_finished_task_cannot_be_cancelled) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  auto future = pool.submit(increment, 1);
  future.wait();
  BOOST_TEST(!future.cancel());
  BOOST_TEST(!future.isCancelled());
  BOOST_TEST(future.get() == 2);
}

BOOST_AUTO_TEST_CASE(a_task_destroyed_unrun_cancels_its_future_and_what_follows) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  pool.pause();
  auto kept = pool.submit(increment, 1);
  auto dropped = pool.submit(increment, 2);
  auto follower = pool.submit(increment, 3).thenApply(increment);
  std::vector<Task> unrun = pool.shutdownNow();
  BOOST_REQUIRE(unrun.size() == 3U);
  BOOST_TEST(!dropped.isDone());
  unrun.front()();
  unrun.clear();
  BOOST_TEST(resultOf(std::move(kept)) == 2);
  BOOST_TEST(dropped.isCancelled());
  BOOST_TEST(follower.isCancelled());
}

BOOST_AUTO_TEST_CASE(a_running_task_is_told_only_as_far_as_the_canceller_and_the_pool_allow) {
  for (const bool mayInterrupt : {false, true}) {
    for (const bool interruptThreads : {false, true}) {
      Gate gate;
      bool stopped = false;
      bool requested = false;
      bool interrupted = false;
      bool destroyed = false;
      ThreadPoolExecutor pool({.corePoolSize = 1, .interruptThreads = interruptThreads});
      auto future = pool.submit(
          [&, capture = onDestruction([&] { destroyed = true; })](std::stop_token stop) {
            gate.passUninterrupted();
            stopped = stop.stop_requested();
            requested = this_task::stopRequested();
            interrupted = interruptPending();
          });
      BOOST_REQUIRE(gate.awaitArrivals(1));
      BOOST_TEST(future.cancel(mayInterrupt));
      BOOST_CHECK_THROW(future.get(), Cancelled);
      BOOST_TEST(!destroyed);
      gate.open();
      future.awaitStopped();
      BOOST_TEST(destroyed);
      BOOST_TEST(stopped == mayInterrupt);
      BOOST_TEST(requested == mayInterrupt);
      BOOST_TEST(interrupted == (mayInterrupt && interruptThreads));
    }
  }
}

BOOST_AUTO_TEST_CASE(cancelling_wakes_a_task_from_each_kind_of_wait) {
  Gate neverOpened;
  Promise<int> neverSet;
  const std::vector<std::function<void()>> waits{
      neverOpened.task(), [] { this_task::sleepFor(24h); }, [&] { neverSet.getFuture().get(); }};
  ThreadPoolExecutor pool({.corePoolSize = 1});
  for (const auto& wait : waits) {
    Gate started;
    started.open();
    const auto future = pool.submit([&] {
      started.passUninterrupted();
      wait();
    });
    BOOST_REQUIRE(started.awaitArrivals(1));
    future.cancel();
    BOOST_REQUIRE(pool.awaitIdle(patience));
  }
  BOOST_TEST(!neverSet.stopToken().stop_requested());
}

BOOST_AUTO_TEST_CASE(an_escaping_thread_interrupted_becomes_cancelled) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  auto future = pool.submit([] { throw boost::thread_interrupted(); });
  BOOST_CHECK_THROW(future.get(), Cancelled);
  BOOST_TEST(future.isCancelled());
}

BOOST_AUTO_TEST_CASE(a_handle_still_cancels_once_the_future_is_a_plain_one) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  pool.pause();
  Future<int> future = pool.submit(increment, 0);
  const TaskHandle handle = future.handle();
  boost::future<int> plain = std::move(future);
  BOOST_TEST(TaskHandle(handle).cancel());
  BOOST_TEST((handle.isDone() && handle.isCancelled()));
  BOOST_CHECK_THROW(plain.get(), Cancelled);
}

BOOST_AUTO_TEST_CASE(cancelling_wakes_a_thread_that_is_inside_get) {
  Promise<int> promise;
  Future<int> future = promise.getFuture();
  ThreadPoolExecutor pool({.corePoolSize = 1});
  auto getter = pool.submit([&] { return future.get(); });
  BOOST_CHECK(getter.wait_for(5ms) == boost::future_status::timeout);
  BOOST_TEST(future.cancel());
  BOOST_CHECK_THROW(resultOf(std::move(getter)), Cancelled);
}

BOOST_AUTO_TEST_CASE(an_interrupt_that_a_task_ignores_does_not_reach_the_next) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  const auto deaf = pool.submit([&] { gate.passUninterrupted(); });
  auto next = pool.submit([] { return interruptPending() || this_task::stopRequested(); });
  BOOST_REQUIRE(gate.awaitArrivals(1));
  deaf.cancel();
  gate.open();
  BOOST_TEST(!resultOf(std::move(next)));
}

/// A count that one thread raises and another waits for, deaf to interrupts.
class Turn {
 public:
  void advance() {
    const std::lock_guard lock(mutex_);
    ++count_;
    raised_.notify_all();
  }
  void await(int count) {
    std::unique_lock lock(mutex_);
    raised_.wait(lock, [&] { return count_ >= count; });
  }

 private:
  std::mutex mutex_;  // Guards count_.
  std::condition_variable raised_;
  int count_ = 0;
};

BOOST_AUTO_TEST_CASE(a_cancel_that_races_completion_never_interrupts_the_next_task) {
  Turn started;
  Turn cancelled;
  std::atomic<int> strays = 0;
  // Each task looks once the cancellation of the one before has returned. Some then end the moment
  // that they are told to stop, which is just ahead of their interrupt.
  const auto task = [&](int round) {
    cancelled.await(round);
    strays += interruptPending() || this_task::stopRequested() ? 1 : 0;
    started.advance();
    while (round % 8 == 0 && !this_task::stopRequested()) {
    }
  };
  constexpr int rounds = 100'000;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  Future<void> next = pool.submit(task, 0);
  for (int round = 1; round <= rounds; ++round) {
    const Future<void> current = std::exchange(next, pool.submit(task, round));
    started.await(round);
    current.cancel();
    cancelled.advance();
  }
  started.await(rounds + 1);
  next.cancel();
  BOOST_TEST(strays == 0);
}

BOOST_AUTO_TEST_CASE(interruption_is_off_in_inline_continuations_and_destructors) {
  Log<bool> enabled;
  const auto note = [&] { enabled.add(boost::this_thread::interruption_enabled()); };
  ThreadPoolExecutor pool({.corePoolSize = 1});
  pool.pause();
  auto inTask = pool.submit([&, capture = onDestruction(note)] {
    Promise<void> promise;
    const auto later = promise.getFuture().thenApply(note);
    promise.setValue();
    readyWith(0).thenApply([&](int) { note(); }).get();
    Promise<void> unset;
    unset.getFuture().thenApply([capture = onDestruction(note)] {}).cancel();
    return boost::this_thread::interruption_enabled();
  });
  pool.resume();
  BOOST_TEST(inTask.get());
  BOOST_TEST(enabled.entries() == std::vector<bool>(4, false));
}

BOOST_AUTO_TEST_CASE(a_stop_callback_and_a_destructor_may_use_the_future_being_cancelled) {
  Gate gate;
  Log<bool> ready;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  Future<void> running;
  Future<void> queued;
  running = pool.submit([&](std::stop_token stop) {
    const std::stop_callback callback(stop, [&] { ready.add(running.is_ready()); });
    gate.pass();
  });
  queued = pool.submit([capture = onDestruction([&] { ready.add(queued.is_ready()); })] {});
  BOOST_REQUIRE(gate.awaitArrivals(1));
  queued.cancel();
  running.cancel();
  running.awaitStopped();
  BOOST_TEST(ready.entries() == (std::vector{false, true}));
}

BOOST_AUTO_TEST_CASE(await_stopped_waits_for_the_task_behind_a_chain) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 2});
  const auto chain = pool.submit([&] { gate.passUninterrupted(); }).thenApply([] {}).orTimeout(1h);
  BOOST_REQUIRE(gate.awaitArrivals(1));
  chain.cancel();
  auto waiter = pool.submit([&] { chain.awaitStopped(); });
  BOOST_CHECK(waiter.wait_for(20ms) == boost::future_status::timeout);
  gate.open();
  resultOf(std::move(waiter));
}

BOOST_AUTO_TEST_CASE(a_continuation_may_wait_for_its_cancelled_source_to_stop) {
  Gate gate;
  ThreadPoolExecutor pool({.corePoolSize = 1});
  auto middle = pool.submit(gate.task()).thenApply([] {}).thenApply([] {});
  const TaskHandle handle = middle.handle();
  const auto cleanUp = middle.then([](Future<void> cancelled) { cancelled.awaitStopped(); });
  BOOST_REQUIRE(gate.awaitArrivals(1));
  handle.cancel();
  BOOST_TEST(cleanUp.has_value());
}

BOOST_AUTO_TEST_CASE(a_task_cannot_wait_for_itself_to_stop) {
  ThreadPoolExecutor pool({.corePoolSize = 1});
  pool.pause();
  Future<void> self;
  self = pool.submit([&] { self.awaitStopped(); });
  pool.resume();
  BOOST_CHECK_THROW(self.get(), std::system_error);
}

BOOST_AUTO_TEST_SUITE_END()
