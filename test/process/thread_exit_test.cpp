// A worker cannot be ended from inside, and the process says so as it aborts.

#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#if defined(__linux__) && !defined(ROTA_PORTABLE)

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <functional>
#include <string>

#include "process/child.hpp"

BOOST_AUTO_TEST_SUITE(exiting_a_thread)

using namespace rota;
using namespace rota::process;

void leave() {
  pthread_exit(nullptr);
}

void expectAbortThatNamesTheCause(const std::function<void()>& program) {
  std::FILE* errors = std::tmpfile();
  BOOST_REQUIRE(errors != nullptr);
  const std::string ending = transcriptOf([&] {
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    dup2(fileno(errors), STDERR_FILENO);
    program();
  });
  std::string message(1024, '\0');
  const ssize_t size = pread(fileno(errors), message.data(), message.size(), 0);
  message.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  std::fclose(errors);
  BOOST_TEST(ending == "signal " + std::to_string(SIGABRT));
  BOOST_TEST(message.find("pthread_exit") != std::string::npos, "it said: " << message);
}

BOOST_AUTO_TEST_CASE(pthread_exit_in_a_task_aborts_and_is_named) {
  expectAbortThatNamesTheCause([] { ThreadPoolExecutor().execute(leave); });
  expectAbortThatNamesTheCause([] { ThreadPoolExecutor().submit(leave); });
}

BOOST_AUTO_TEST_CASE(pthread_exit_in_a_hook_aborts_and_is_named) {
  const auto hook = [](const auto&...) { leave(); };
  for (const ThreadPoolOptions& options :
       {ThreadPoolOptions{.onThreadStart = hook}, ThreadPoolOptions{.onThreadExit = hook},
        ThreadPoolOptions{.beforeExecute = hook}, ThreadPoolOptions{.afterExecute = hook},
        ThreadPoolOptions{.onError = hook}}) {
    expectAbortThatNamesTheCause(
        [&] { ThreadPoolExecutor(options).execute([] { throw TimedOut(); }); });
  }
}

BOOST_AUTO_TEST_SUITE_END()

#endif
