#include <rota/pool/thread_factory.hpp>

#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include "core/interruption.hpp"
#include "platform/this_thread.hpp"
#include "pool/thread_launch.hpp"

namespace rota {
namespace detail {
namespace {

void requireWithin(int value, int lowest, int highest, const char* name) {
  if (value < lowest || value > highest) {
    throw std::invalid_argument(std::string(name) + " (" + std::to_string(value) +
                                ") must be from " + std::to_string(lowest) + " to " +
                                std::to_string(highest));
  }
}

class StockFactory {
 public:
  explicit StockFactory(ThreadOptions options)
      : stackBytes_(
            options.stackSize ? options.stackSize->atLeast(smallestStackBytes(), "stackSize") : 0),
        options_(std::move(options)) {
    requireWithin(options_.niceness.value_or(0), -20, 19, "niceness");
    for (const int cpu : options_.affinity) {
      requireWithin(cpu, 0, highestCpu(), "affinity");
    }
  }

  boost::thread operator()(std::function<void()> body) const {
    const bool tuned = options_.niceness || !options_.affinity.empty();
    return tuned ? startTuned(std::move(body)) : start(std::move(body));
  }

 private:
  [[nodiscard]] boost::thread start(std::function<void()> body) const {
    boost::thread::attributes attributes;
    attributes.set_stack_size(stackBytes_);  // Zero keeps the system's.
    return boost::thread(std::as_const(attributes), std::move(body));
  }

  /// Only a thread can set its own niceness, so the factory waits to hear how that went.
  [[nodiscard]] boost::thread startTuned(std::function<void()> body) const {
    const auto tuned = std::make_shared<std::promise<std::error_code>>();
    std::future<std::error_code> outcome = tuned->get_future();
    boost::thread thread = start([this, tuned, body = std::move(body)] {
      const std::error_code error = tuneThisThread();
      tuned->set_value(error);
      if (!error) {
        body();
      }
    });
    if (const std::error_code error = outcome.get()) {
      const NoInterruption quiet;
      thread.join();
      throw std::system_error(error, "cannot set the thread's niceness or affinity");
    }
    return thread;
  }

  [[nodiscard]] std::error_code tuneThisThread() const noexcept {
    std::error_code error =
        options_.affinity.empty() ? std::error_code() : setAffinity(options_.affinity);
    if (!error && options_.niceness) {
      error = setNiceness(*options_.niceness);
      // What the factory's maker could have had is refused only because a nicer thread starts it.
      if (error == std::errc::permission_denied && *options_.niceness >= nicenessOfMaker_) {
        error.clear();
      }
    }
    return error;
  }

  std::size_t stackBytes_;
  ThreadOptions options_;
  int nicenessOfMaker_ = nicenessOfThisThread();
};

}  // namespace

bool isStock(const ThreadFactory& factory) noexcept {
  return factory.target<StockFactory>() != nullptr;
}

}  // namespace detail

ThreadFactory makeThreadFactory(ThreadOptions options) {
  return detail::StockFactory(std::move(options));
}

}  // namespace rota
