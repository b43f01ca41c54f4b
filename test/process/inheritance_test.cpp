// A thread takes after whoever made its pool, not after whoever happened to start it.

#include <rota/rota.hpp>

#include <boost/test/unit_test.hpp>

#if defined(__linux__) && !defined(ROTA_PORTABLE)

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <thread>

#include "process/child.hpp"
#include "support/waiting.hpp"

BOOST_AUTO_TEST_SUITE(inheritance)

using namespace rota;
using namespace rota::process;
using namespace std::chrono_literals;

using Action = std::function<void()>;
using Reading = std::function<int()>;

// Each is about the thread with that id, or the calling one for 0.

int nicenessOf(pid_t thread) {
  return getpriority(PRIO_PROCESS, static_cast<id_t>(thread));
}

int processorsOf(pid_t thread) {
  cpu_set_t set{};
  sched_getaffinity(thread, sizeof set, &set);
  return CPU_COUNT(&set);
}

int niceness() {
  return nicenessOf(0);
}

int processors() {
  return processorsOf(0);
}

int rounding() {
  return std::fegetround();
}

void block(int signal) {
  sigset_t set{};
  sigaddset(&set, signal);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

bool blocks(int signal) {
  sigset_t set{};
  pthread_sigmask(SIG_BLOCK, nullptr, &set);
  return sigismember(&set, signal) == 1;
}

/// Runs `action` on a thread that is nicer than this one, is pinned, and rounds upwards.
void onOddThread(const Action& action) {
  std::thread([&] {
    setpriority(PRIO_PROCESS, 0, niceness() + 3);
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    sched_setaffinity(0, sizeof one, &one);
    std::fesetround(FE_UPWARD);
    action();
  }).join();
}

/// Whether a thread that has been made nicer can be given its priority back.
bool mayRaisePriority() {
  bool may = false;
  onOddThread([&may, usual = niceness()] { may = setpriority(PRIO_PROCESS, 0, usual) == 0; });
  return may;
}

void expectSame(const std::string& what, int seen, int wanted) {
  if (seen != wanted) {
    say(what + " " + std::to_string(seen) + ", not " + std::to_string(wanted));
  }
}

void expectWorkerLikeThisThread(ExecutorService& pool, bool nicenessToo) {
  expectSame("processors", pool.submit(Reading(processors)).get(), processors());
  expectSame("rounding", pool.submit(Reading(rounding)).get(), rounding());
  if (nicenessToo) {
    expectSame("niceness", pool.submit(Reading(niceness)).get(), niceness());
  }
}

BOOST_AUTO_TEST_CASE(a_worker_does_not_take_after_the_thread_that_started_it) {
  const auto program = [] {
    ThreadPoolExecutor pool({.corePoolSize = 1});
    ThreadPoolExecutor prestarted({.corePoolSize = 1});
    ScheduledThreadPoolExecutor timers({.corePoolSize = 1});
    onOddThread([&] {
      pool.execute([] {});
      prestarted.prestartAllCoreThreads();
      timers.schedule(Reading(niceness), 1ms).get();
    });
    for (ExecutorService* each : std::vector<ExecutorService*>{&pool, &prestarted, &timers}) {
      expectWorkerLikeThisThread(*each, mayRaisePriority());
    }
  };
  BOOST_TEST(transcriptOf(program) == "exit 0");
}

BOOST_AUTO_TEST_CASE(a_worker_takes_after_the_thread_that_made_its_pool) {
  const auto program = [] {
    test::Gate made;
    test::Gate started;
    std::optional<ThreadPoolExecutor> pool;
    const std::jthread starter([&] {
      made.pass();
      pool->execute([&] { started.open(); });
    });
    onOddThread([&] {
      pool.emplace(ThreadPoolOptions{.corePoolSize = 1});
      made.open();
      started.pass();
      expectWorkerLikeThisThread(*pool, true);
    });
  };
  BOOST_TEST(transcriptOf(program) == "exit 0");
}

BOOST_AUTO_TEST_CASE(what_the_factory_says_comes_first) {
  const auto program = [] {
    ThreadPoolExecutor pool(
        {.corePoolSize = 1,
         .threadFactory = makeThreadFactory({.niceness = 19, .affinity = {sched_getcpu()}})});
    onOddThread([&] { pool.execute([] {}); });
    expectSame("niceness", pool.submit(Reading(niceness)).get(), 19);
    expectSame("processors", pool.submit(Reading(processors)).get(), 1);
  };
  BOOST_TEST(transcriptOf(program) == "exit 0");
}

BOOST_AUTO_TEST_CASE(no_task_is_rejected_for_a_priority_that_cannot_be_had) {
  const auto program = [] {
    const rlimit none{};
    setrlimit(RLIMIT_NICE, &none);
    constexpr uid_t nobody = 65534;
    const bool unprivileged = !mayRaisePriority() || setuid(nobody) == 0;
    ThreadPoolExecutor pool({.corePoolSize = 1});
    onOddThread([&] { sayOutcomeOf([&] { pool.submit(Reading(niceness)).get(); }); });
    expectWorkerLikeThisThread(pool, !unprivileged);
    pool.close();
    std::_Exit(EXIT_SUCCESS);  // LeakSanitizer cannot examine a process that has changed its user.
  };
  BOOST_TEST(transcriptOf(program) == "returned; exit 0");
}

BOOST_AUTO_TEST_CASE(a_worker_blocks_the_signals_that_its_maker_or_its_starter_blocks) {
  const auto program = [] {
    std::optional<ThreadPoolExecutor> pool;
    onOddThread([&] {
      block(SIGUSR1);
      pool.emplace(ThreadPoolOptions{.corePoolSize = 1});
    });
    block(SIGUSR2);
    pool->execute([] {
      for (const int signal : {SIGUSR1, SIGUSR2, SIGWINCH}) {
        say(blocks(signal) ? "blocked" : "open");
      }
    });
  };
  BOOST_TEST(transcriptOf(program) == "blocked; blocked; open; exit 0");
}

/// A line of what the kernel says about a thread.
std::string statusOf(pid_t thread, const std::string& key) {
  std::ifstream status("/proc/self/task/" + std::to_string(thread) + "/status");
  for (std::string word; status >> word;) {
    if (word == key && status >> word) {
      return word;
    }
  }
  return {};
}

/// Zero if there is none.
pid_t threadNamed(const std::string& name) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    if (const pid_t thread = std::stoi(entry.path().filename());
        statusOf(thread, "Name:") == name) {
      return thread;
    }
  }
  return 0;
}

/// Has an odd thread start each kind of rota's own threads, and waits for `holds` of each.
void expectOfOwnThreads(const std::function<bool(pid_t)>& holds) {
  ScheduledThreadPoolExecutor timers({.name = "jobs", .corePoolSize = 1});
  Future<int> late;
  onOddThread([&] {
    late = timers.schedule(Reading(niceness), std::chrono::system_clock::now() + 1h).orTimeout(2h);
  });
  for (const char* name : {"jobs-timer", "rota-timer", "rota-wall"}) {
    const bool held = test::eventually([&] {
      const pid_t thread = threadNamed(name);
      return thread != 0 && holds(thread);
    });
    say(held ? "yes" : name);
  }
}

BOOST_AUTO_TEST_CASE(rotas_own_threads_block_asynchronous_signals) {
  const auto program = [] {
    expectOfOwnThreads([](pid_t thread) {
      const auto mask = std::stoull(statusOf(thread, "SigBlk:"), nullptr, 16);
      return std::ranges::all_of(std::array{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGCHLD, SIGALRM},
                                 [mask](int signal) { return (mask >> (signal - 1) & 1U) != 0; });
    });
    say(blocks(SIGTERM) ? "blocked" : "open");
  };
  BOOST_TEST(transcriptOf(program) == "yes; yes; yes; open; exit 0");
}

BOOST_AUTO_TEST_CASE(rotas_own_threads_take_after_the_main_thread) {
  const auto program = [] {
    expectOfOwnThreads([nicenessToo = mayRaisePriority()](pid_t thread) {
      return processorsOf(thread) == processors() &&
             (!nicenessToo || nicenessOf(thread) == niceness());
    });
  };
  BOOST_TEST(transcriptOf(program) == "yes; yes; yes; exit 0");
}

BOOST_AUTO_TEST_CASE(no_task_sees_a_changed_timer_slack) {
  const auto program = [] {
    const Reading slack = [] { return prctl(PR_GET_TIMERSLACK); };
    ScheduledThreadPoolExecutor timers({.corePoolSize = 1});
    for (int i = 0; i < 5; ++i) {
      expectSame("slack", timers.schedule(slack, 2ms).get(), slack());
    }
    // The timeout thread starts this pool's worker, which would inherit its slack.
    ThreadPoolExecutor pool({.corePoolSize = 1});
    auto step = timers.schedule(slack, 1h).orTimeout(20ms).then(
        pool, [&](const Future<int>&) { return slack(); });
    expectSame("slack after a timeout", step.get(), slack());
  };
  BOOST_TEST(transcriptOf(program) == "exit 0");
}

BOOST_AUTO_TEST_SUITE_END()

#endif
