#pragma once

// Registers workloads with Google Benchmark as LIBRARY/WORKLOAD. Each reports its figures as
// counters, which are all that the driver reads.

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace bench {

using Clock = std::chrono::steady_clock;
using Figures = std::map<std::string, double>;

/// Adds a workload that sets itself up and then calls timePasses().
void addTimed(const std::string& name, const std::function<void(benchmark::State&)>& workload);

/// Adds a workload that runs once and takes its own readings.
void addOneShot(const std::string& name, const std::function<Figures()>& workload);

/// Runs `pass` once to warm up, then as often as `state` asks. Reports "ns" for each operation.
void timePasses(benchmark::State& state, std::int64_t operationsPerPass,
                const std::function<void()>& pass);

/// Runs the workloads that the command line selects, and returns the exit status.
int run(int argc, char** argv);

/// Ends the process without unwinding, since tasks may still refer to the caller's stack.
[[noreturn]] void fail(const char* expectation);

inline void require(bool holds, const char* expectation) {
  if (!holds) {
    fail(expectation);
  }
}

inline double nanosecondsEach(std::chrono::nanoseconds total, std::int64_t operations) {
  return static_cast<double>(total.count()) / static_cast<double>(operations);
}

}  // namespace bench
