#include "harness/harness.hpp"

#include <cstdlib>
#include <iostream>

namespace bench {
namespace {

// Short, because the driver takes the median of several processes: they differ from one another
// more than the passes within one do.
constexpr double minimumSeconds = 0.15;

}  // namespace

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns what it registers.
void addTimed(const std::string& name, const std::function<void(benchmark::State&)>& workload) {
  benchmark::RegisterBenchmark(name.c_str(), workload)->UseRealTime()->MinTime(minimumSeconds);
}

void addOneShot(const std::string& name, const std::function<Figures()>& workload) {
  benchmark::RegisterBenchmark(name.c_str(), [workload](benchmark::State& state) {
    while (state.KeepRunning()) {
      for (const auto& [figure, value] : workload()) {
        state.counters[figure] = value;
      }
    }
  })->Iterations(1);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

void timePasses(benchmark::State& state, std::int64_t operationsPerPass,
                const std::function<void()>& pass) {
  pass();
  const auto start = Clock::now();
  while (state.KeepRunning()) {
    pass();
  }
  const auto elapsed = Clock::now() - start;
  state.counters["ns"] = nanosecondsEach(elapsed, state.iterations() * operationsPerPass);
}

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return EXIT_FAILURE;
  }
  const auto matched = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return matched > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

void fail(const char* expectation) {
  std::cerr << "check failed: " << expectation << '\n';
  std::_Exit(EXIT_FAILURE);
}

}  // namespace bench
