#pragma once

// The workloads for timers. Jdk.java repeats the first for Java; change both together.
//
// A Timers adapts one library, with one thread behind it:
//   Timers(capacity)      makes room for that many handles
//   schedule(when, task)  takes a delay or a steady time point, and keeps the handle
//   cancelAll()           cancels in order, drops the handles, and returns how many it cancelled

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/checklist.hpp"
#include "harness/harness.hpp"
#include "harness/process.hpp"

namespace bench {

/// Scatters the deadlines from one to two minutes away, in no useful order.
template <class Timers>
void scheduleDistant(Timers& timers, std::int64_t count) {
  for (std::int64_t number = 0; number < count; ++number) {
    const std::chrono::microseconds scatter(number * 2'654'435'761 % 60'000'000);
    timers.schedule(std::chrono::minutes(1) + scatter, [] { fail("no distant timer fires"); });
  }
}

template <class Timers>
void cancelDistant(Timers& timers, std::int64_t count) {
  require(timers.cancelAll() == count, "every timer is cancelled");
}

template <class Timers>
void scheduleAndCancel(benchmark::State& state, std::int64_t count) {
  Timers timers(count);
  timePasses(state, count, [&] {
    scheduleDistant(timers, count);
    cancelDistant(timers, count);
  });
}

/// The bytes include the caller's handle. Memory that cancelling neither frees nor leaves for
/// reuse shows as growth when the same timers are scheduled again.
template <class Timers>
Figures weighTimers() {
  constexpr std::int64_t count = 1'000'000;
  Timers timers(count);
  const double empty = residentBytes();
  const auto bytesWhilePending = [&] {
    scheduleDistant(timers, count);
    const double bytes = residentBytes() - empty;
    cancelDistant(timers, count);
    return bytes;
  };
  const double first = bytesWhilePending();
  const double second = bytesWhilePending();
  return {{"bytes", first / count}, {"reused", 100 * (1 - std::max(0.0, second - first) / first)}};
}

template <class Timers>
Figures measureLateness() {
  constexpr std::int64_t count = 1000;
  std::vector<Clock::duration> lateness(count);
  Checklist checklist(count);
  Timers timers(count);
  const auto start = Clock::now() + std::chrono::milliseconds(20);  // after all are scheduled
  for (std::int64_t number = 1; number <= count; ++number) {
    const Clock::time_point deadline = start + std::chrono::milliseconds(number);
    timers.schedule(deadline, [&, number, deadline] {
      lateness[static_cast<std::size_t>(number - 1)] = Clock::now() - deadline;
      checklist.tick(number);
    });
  }
  checklist.await();
  std::ranges::sort(lateness);
  require(lateness.front() >= Clock::duration::zero(), "no timer fires early");
  return {{"median", nanosecondsEach(lateness[count / 2], 1)},
          {"p99", nanosecondsEach(lateness[count * 99 / 100], 1)}};
}

template <class Timers>
void addTimerWorkloads(const std::string& library) {
  const auto addCancelling = [&library](const char* workload, std::int64_t count) {
    addTimed(library + workload,
             [count](benchmark::State& state) { scheduleAndCancel<Timers>(state, count); });
  };
  addCancelling("/timers", 200'000);
  addCancelling("/timers-100k", 100'000);
  addCancelling("/timers-1m", 1'000'000);
  addOneShot(library + "/timer-memory", weighTimers<Timers>);
  addOneShot(library + "/lateness", measureLateness<Timers>);
}

}  // namespace bench
