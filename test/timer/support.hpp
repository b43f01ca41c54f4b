#pragma once

#include <rota/core/errors.hpp>
#include <rota/core/this_task.hpp>
#include <rota/service/scheduled_thread_pool_executor.hpp>
#include <rota/testing.hpp>

#include <boost/test/unit_test.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/log.hpp"
#include "support/waiting.hpp"

namespace timer_test {

using namespace std::chrono_literals;
using namespace rota::test;

/// One type for every task, so that the scheduler's templates are compiled once.
using Action = std::function<void()>;

inline const Action nothing = [] {};

/// Where a `ManualClock`'s wall time starts.
inline constexpr std::chrono::sys_days newYear{std::chrono::year(2024) / 1 / 1};

/// A scheduler on a manual clock, and a diary for its tasks to write in.
struct Rig {
  Rig() { restart({.corePoolSize = 1}); }

  void restart(rota::ScheduledOptions options) {
    options.clock = clock;
    options.onError = reports.handler();
    timers = rota::ScheduledThreadPoolExecutor(std::move(options));
  }

  [[nodiscard]] std::chrono::milliseconds elapsed() const {
    return std::chrono::floor<std::chrono::milliseconds>(clock->now().time_since_epoch());
  }

  /// Writes `label`, and the steady time in milliseconds.
  void note(const std::string& label = "") {
    entries.add(label + std::to_string(elapsed().count()));
  }

  [[nodiscard]] Action noting(std::string label = "") {
    return [this, label = std::move(label)] { note(label); };
  }

  /// A job that notes each start. Its nth run then does the nth of `runs`, if there is one.
  [[nodiscard]] Action scripted(std::vector<Action> runs) {
    return [this, runs = std::move(runs), next = std::size_t{0}]() mutable {
      note();
      if (next < runs.size()) {
        runs[next++]();
      }
    };
  }

  [[nodiscard]] std::string diary() const {
    std::string text;
    for (const std::string& entry : entries.entries()) {
      text += (text.empty() ? "" : " ") + entry;
    }
    return text;
  }

  std::shared_ptr<rota::ManualClock> clock = std::make_shared<rota::ManualClock>();
  Log<std::string> entries;
  Reports reports;
  Gate gate;
  rota::ScheduledThreadPoolExecutor timers;
};

inline Action taking(rota::Duration time) {
  return [time] { rota::this_task::sleepFor(time); };
}

inline Action holding(std::shared_ptr<void> capture) {
  return [capture = std::move(capture)] {};
}

struct Broken {};

inline const Action failing = [] { throw Broken(); };

/// Fires at the given numbers of seconds into the new year.
class Timetable final : public rota::Trigger {
 public:
  explicit Timetable(std::vector<int> seconds) : seconds_(std::move(seconds)) {}

  [[nodiscard]] std::optional<std::chrono::sys_seconds> next(
      std::chrono::sys_seconds after) const override {
    for (const int second : seconds_) {
      if (const auto time = newYear + std::chrono::seconds(second); time > after) {
        return time;
      }
    }
    return std::nullopt;
  }

 private:
  std::vector<int> seconds_;
};

}  // namespace timer_test
