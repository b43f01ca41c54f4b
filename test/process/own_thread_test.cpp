// An executor may be destroyed by any code that it calls.

#include <rota/rota.hpp>

#include <boost/test/unit_test.hpp>

#include <memory>

#include "process/child.hpp"
#include "support/waiting.hpp"

BOOST_AUTO_TEST_SUITE(destruction_from_within)

using namespace rota;
using namespace rota::process;
using namespace std::chrono_literals;

/// A scheduler with one worker, which starts no task until `finish`.
class Doomed {
 public:
  explicit Doomed(const std::function<void(Doomed&, ScheduledOptions&)>& adjust = {}) {
    ScheduledOptions options{.corePoolSize = 1,
                             .onThreadStart = [this] { start_.pass(); },
                             .terminated =
                                 [this, token = alive_] {
                                   say("terminated");
                                   end_.open();
                                 }};
    if (adjust) {
      adjust(*this, options);
    }
    pool = std::make_unique<ScheduledThreadPoolExecutor>(std::move(options));
  }

  /// Destroys the scheduler the first time that it is called.
  auto destroyer() {
    return [this](const auto&...) {
      if (pool) {
        pool.reset();
        say("destroyed");
      }
    };
  }

  /// Queues one more task, lets the worker go, and waits until the scheduler's state is freed.
  void finish() {
    pool->execute([] { say("next"); });
    start_.open();
    end_.pass();
    while (alive_.use_count() > 1) {
      std::this_thread::yield();
    }
  }

  std::unique_ptr<ScheduledThreadPoolExecutor> pool;

 private:
  test::Gate start_;
  test::Gate end_;
  std::shared_ptr<int> alive_ = std::make_shared<int>();  // The scheduler's hook has a copy.
};

constexpr std::string_view orderly = "destroyed; next; terminated; exit 0";

BOOST_AUTO_TEST_CASE(a_task_may_destroy_its_pool) {
  const auto program = [] {
    Doomed doomed;
    doomed.pool->execute(doomed.destroyer());
    doomed.finish();
  };
  BOOST_TEST(transcriptOf(program) == orderly);
}

BOOST_AUTO_TEST_CASE(the_destructor_of_a_capture_may_destroy_the_pool) {
  const auto program = [] {
    Doomed doomed;
    doomed.pool->submit([owner = std::shared_ptr<void>(nullptr, doomed.destroyer())] {});
    doomed.finish();
  };
  BOOST_TEST(transcriptOf(program) == orderly);
}

BOOST_AUTO_TEST_CASE(a_continuation_may_destroy_the_pool) {
  const auto program = [] {
    Doomed doomed;
    static_cast<void>(doomed.pool->submit([] {}).thenApply(doomed.destroyer()));
    doomed.finish();
  };
  BOOST_TEST(transcriptOf(program) == orderly);
}

BOOST_AUTO_TEST_CASE(a_hook_may_destroy_its_pool) {
  const auto program = [] {
    Doomed doomed(
        [](Doomed& self, ScheduledOptions& options) { options.beforeExecute = self.destroyer(); });
    doomed.finish();
  };
  BOOST_TEST(transcriptOf(program) == orderly);
}

BOOST_AUTO_TEST_CASE(on_error_may_destroy_its_pool) {
  const auto program = [] {
    Doomed doomed(
        [](Doomed& self, ScheduledOptions& options) { options.onError = self.destroyer(); });
    doomed.pool->execute([] { throw std::runtime_error("fatal"); });
    doomed.finish();
  };
  BOOST_TEST(transcriptOf(program) == orderly);
}

BOOST_AUTO_TEST_CASE(a_job_may_destroy_its_scheduler) {
  const auto program = [] {
    Doomed doomed;
    doomed.pool->scheduleAtFixedRate(doomed.destroyer(), 0s, 1ms);
    doomed.pool->schedule([] { say("tomorrow"); }, 24h);
    while (doomed.pool->getQueue().empty()) {
      std::this_thread::yield();
    }
    doomed.finish();
  };
  BOOST_TEST(transcriptOf(program) == orderly);
}

BOOST_AUTO_TEST_SUITE_END()
