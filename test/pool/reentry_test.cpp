// None of the user's code runs under a lock, so all of it may call back into the pool.

#include <rota/service/thread_pool_executor.hpp>

#include <atomic>
#include <memory>
#include <system_error>

#include "pool/support.hpp"

BOOST_AUTO_TEST_SUITE(reentry)

using namespace rota;
using namespace rota::test;

/// Takes the pool's lock and the queue's.
void inspect(ThreadPoolExecutor& pool) {
  static_cast<void>(pool.stats());
  static_cast<void>(pool.workers());
  static_cast<void>(pool.getQueue().snapshot());
  pool.purge();
}

/// A task that calls `meddle` each time it is moved or destroyed.
class Meddler {
 public:
  explicit Meddler(const std::function<void()>& meddle) : meddle_(&meddle) {}
  Meddler(Meddler&& other) noexcept : meddle_(other.meddle_) { (*meddle_)(); }
  ~Meddler() { (*meddle_)(); }
  void operator()() const {}

 private:
  const std::function<void()>* meddle_;
};

std::shared_ptr<void> onRelease(std::function<void()> action) {
  return {nullptr, [action = std::move(action)](void*) { action(); }};
}

BOOST_AUTO_TEST_CASE(every_hook_and_handler_may_inspect_the_pool) {
  onEachQueue(1, [](WorkQueue queue) {
    Log<std::string> calls;
    std::optional<ThreadPoolExecutor> pool;
    const auto hook = [&](const char* name) {
      return [&, name](const auto&...) {
        inspect(*pool);
        calls.add(name);
      };
    };
    pool.emplace(ThreadPoolOptions{.corePoolSize = 1,
                                   .queue = queue,
                                   .rejection = hook("rejection"),
                                   .threadFactory =
                                       [&](std::function<void()> body) {
                                         hook("factory")();
                                         return boost::thread(std::move(body));
                                       },
                                   .decorate =
                                       [&](Task task) {
                                         hook("decorate")();
                                         return task;
                                       },
                                   .onThreadStart = hook("start"),
                                   .onThreadExit = hook("exit"),
                                   .beforeExecute = hook("before"),
                                   .afterExecute = hook("after"),
                                   .terminated = hook("terminated"),
                                   .onError = hook("error")});
    pool->execute([] { throw 42; });
    pool->close();
    pool->execute(nothing);
    const std::vector<std::string> expected{"decorate", "factory",  "start", "before",
                                            "error",    "after",    "exit",  "terminated",
                                            "decorate", "rejection"};
    BOOST_TEST(calls.entries() == expected, boost::test_tools::per_element());
  });
}

BOOST_AUTO_TEST_CASE(a_capture_may_inspect_the_pool_wherever_it_is_moved_or_destroyed) {
  onEachQueue(2, [](WorkQueue queue) {
    Gate gate;
    ThreadPoolExecutor pool(
        {.corePoolSize = 1, .queue = queue, .rejection = RejectionPolicy::discardOldest()});
    const std::function<void()> meddle = [&pool] { inspect(pool); };
    pool.execute(Meddler(meddle));
    occupy(pool, gate);
    pool.submit(Meddler(meddle)).cancel();
    for (int i = 0; i < 4; ++i) {
      pool.execute(Meddler(meddle));
    }
    gate.open();
    pool.awaitIdle();
    pool.pause();
    pool.execute(Meddler(meddle));
    BOOST_TEST(pool.shutdownNow().size() == 1U);
    pool.close();
    BOOST_TEST(pool.stats().discarded == 2U);
    BOOST_TEST(pool.getCompletedTaskCount() == 4U);
  });
}

BOOST_AUTO_TEST_CASE(a_capture_may_submit_wherever_it_is_moved_or_destroyed) {
  onEachQueueAndHandoff(WorkQueue::unbounded, [](WorkQueue queue) {
    std::atomic<int> sent = 0;
    std::atomic<int> ran = 0;
    ThreadPoolExecutor pool({.corePoolSize = 1, .maximumPoolSize = 100, .queue = queue});
    const std::function<void()> meddle = [&] {
      ++sent;
      pool.execute([&ran] { ++ran; });
    };
    std::atomic<bool> armed = false;
    const std::function<void()> meddleOnce = [&] {
      if (armed.exchange(false)) {
        meddle();
      }
    };
    pool.prestartCoreThread();
    pool.awaitIdle();
    Task task = Meddler(meddleOnce);
    armed = true;  // The next move is the one that takes it to the sleeping worker.
    BOOST_TEST(pool.tryExecute(std::move(task)));
    pool.awaitIdle();
    pool.execute(Meddler(meddle));
    pool.awaitIdle();
    BOOST_TEST(sent > 1);
    BOOST_TEST(ran == sent);
  });
}

BOOST_AUTO_TEST_CASE(a_captures_destructor_may_pause_and_shut_down_the_pool) {
  onEachQueueAndHandoff(WorkQueue::unbounded, [](WorkQueue queue) {
    ThreadPoolExecutor pool({.corePoolSize = 1, .queue = queue});
    pool.prestartCoreThread();
    pool.execute([held = onRelease([&pool] {
                    pool.pause();
                    pool.shutdownNow();
                  })] {});
    BOOST_TEST(pool.awaitTermination(patience));
  });
}

BOOST_AUTO_TEST_CASE(a_replaced_factory_or_handler_is_destroyed_with_no_lock_held) {
  int released = 0;
  ThreadPoolExecutor pool;
  const auto probe = [&] {
    return onRelease([&] {
      inspect(pool);
      ++released;
    });
  };
  pool.setThreadFactory([held = probe()](const auto&) { return boost::thread(); });
  pool.setRejectedExecutionHandler([held = probe()](Task, Executor&) {});
  pool.setThreadFactory(makeThreadFactory());
  pool.setRejectedExecutionHandler(RejectionPolicy::abort());
  BOOST_TEST(released == 2);
}

BOOST_AUTO_TEST_CASE(the_terminated_hook_cannot_wait_for_itself) {
  Reports reports;
  std::optional<ThreadPoolExecutor> pool;
  pool.emplace(ThreadPoolOptions{.terminated = [&pool] { pool->awaitTermination(); },
                                 .onError = reports.handler()});
  pool->shutdown();
  BOOST_REQUIRE(reports.size() == 1U);
  BOOST_TEST(holds<std::system_error>(reports.entries()[0].error));
}

BOOST_AUTO_TEST_CASE(the_terminated_hook_may_destroy_the_pool) {
  std::unique_ptr<ThreadPoolExecutor> pool;
  pool = std::make_unique<ThreadPoolExecutor>(
      ThreadPoolOptions{.terminated = [&pool] { pool.reset(); }});
  pool->shutdown();
  BOOST_TEST(!pool);
}

BOOST_AUTO_TEST_SUITE_END()
