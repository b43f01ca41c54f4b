#include <rota/pool/thread_factory.hpp>

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

#include "core/thread_context.hpp"

namespace rota {
namespace {

void requireWithin(int value, int lowest, int highest, const char* name) {
  if (value < lowest || value > highest) {
    throw std::invalid_argument(std::string(name) + " (" + std::to_string(value) +
                                ") must be from " + std::to_string(lowest) + " to " +
                                std::to_string(highest));
  }
}

#ifdef __linux__

constexpr int highestCpu = CPU_SETSIZE - 1;

std::error_code applyToThisThread(const ThreadOptions& options) noexcept {
  cpu_set_t cpus{};
  for (const int cpu : options.affinity) {
    CPU_SET(static_cast<std::size_t>(cpu), &cpus);
  }
  const bool applied =
      (options.affinity.empty() || sched_setaffinity(0, sizeof cpus, &cpus) == 0) &&
      (!options.niceness ||
       setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), *options.niceness) == 0);
  return {applied ? 0 : errno, std::generic_category()};
}

#else

constexpr int highestCpu = INT_MAX;

std::error_code applyToThisThread(const ThreadOptions& /*options*/) noexcept {
  return std::make_error_code(std::errc::not_supported);
}

#endif

boost::thread start(std::size_t stackSize, std::function<void()> body) {
  boost::thread::attributes attributes;
  attributes.set_stack_size(stackSize);  // Zero keeps the system's.
  return boost::thread(std::as_const(attributes), std::move(body));
}

/// Only a thread can set its own niceness, so the factory waits to hear how that went.
boost::thread startTuned(std::size_t stackSize, const ThreadOptions& options,
                         std::function<void()> body) {
  const auto tuned = std::make_shared<std::promise<std::error_code>>();
  std::future<std::error_code> outcome = tuned->get_future();
  boost::thread thread = start(stackSize, [tuned, options, body = std::move(body)] {
    const std::error_code error = applyToThisThread(options);
    tuned->set_value(error);
    if (!error) {
      body();
    }
  });
  if (const std::error_code error = outcome.get()) {
    const detail::NoInterruption quiet;
    thread.join();
    throw std::system_error(error, "cannot set the thread's niceness or affinity");
  }
  return thread;
}

}  // namespace

ThreadFactory makeThreadFactory(ThreadOptions options) {
  const std::size_t stackSize =
      options.stackSize
          ? options.stackSize->atLeast(static_cast<std::size_t>(PTHREAD_STACK_MIN), "stackSize")
          : 0;
  requireWithin(options.niceness.value_or(0), -20, 19, "niceness");
  for (const int cpu : options.affinity) {
    requireWithin(cpu, 0, highestCpu, "affinity");
  }
  if (!options.niceness && options.affinity.empty()) {
    return [stackSize](std::function<void()> body) { return start(stackSize, std::move(body)); };
  }
  return [stackSize, options = std::move(options)](std::function<void()> body) {
    return startTuned(stackSize, options, std::move(body));
  };
}

}  // namespace rota
