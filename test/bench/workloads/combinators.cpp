#include "workloads/combinators.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <rota/rota.hpp>

#include "harness/harness.hpp"
#include "harness/process.hpp"

namespace bench {
namespace {

using Promises = std::vector<rota::Promise<std::size_t>>;

/// Called wherever a scenario's memory may be at its peak.
using Probe = std::function<void()>;
using Scenario = void (*)(std::size_t futures, const Probe& probe);

std::vector<rota::Future<std::size_t>> futuresOf(Promises& promises) {
  std::vector<rota::Future<std::size_t>> futures;
  futures.reserve(promises.size());
  for (auto& promise : promises) {
    futures.push_back(promise.getFuture());
  }
  return futures;
}

void gatherAll(std::size_t futures, const Probe& probe) {
  Promises promises(futures);
  auto all = rota::whenAll(futuresOf(promises));
  probe();
  for (std::size_t index = 0; index < futures; ++index) {
    promises[index].setValue(index);
  }
  probe();
  require(std::ranges::equal(all.get(), std::views::iota(std::size_t{0}, futures)),
          "whenAll gives every value in order");
}

void raceAll(std::size_t futures, const Probe& probe) {
  Promises promises(futures);
  auto any = rota::whenAny(futuresOf(promises));
  probe();
  const std::size_t winner = futures / 2;
  promises[winner].setValue(winner);
  probe();
  require(any.get() == winner, "whenAny gives the first value");
  require(promises.back().stopToken().stop_requested(), "whenAny cancels the losers");
}

void chainAll(std::size_t futures, const Probe& probe) {
  rota::Promise<std::size_t> source;
  auto end = source.getFuture();
  for (std::size_t link = 0; link < futures; ++link) {
    end = end.thenApply([](std::size_t value) { return value + 1; });
  }
  probe();
  source.setValue(std::size_t{0});
  probe();
  require(end.get() == futures, "every link runs");
}

/// Must come first in its process, before the allocator holds free memory to reuse.
double bytesEach(Scenario scenario, std::size_t futures) {
  scenario(10, [] {});  // pages the code in
  const double before = residentBytes();
  double peak = before;
  scenario(futures, [&peak] { peak = std::max(peak, residentBytes()); });
  return (peak - before) / static_cast<double>(futures);
}

/// Times the same number of futures in all, whatever the size of one pass.
double timeEach(Scenario scenario, std::size_t futures) {
  constexpr std::size_t total = 300'000;
  const auto start = Clock::now();
  for (std::size_t done = 0; done < total; done += futures) {
    scenario(futures, [] {});
  }
  return nanosecondsEach(Clock::now() - start, std::int64_t{total});
}

void addAtBothSizes(const std::string& name, Scenario scenario) {
  for (const std::size_t thousands : {10U, 100U}) {
    addOneShot(name + "-" + std::to_string(thousands) + "k", [=] {
      const double bytes = bytesEach(scenario, thousands * 1000);
      return Figures{{"bytes", bytes}, {"ns", timeEach(scenario, thousands * 1000)}};
    });
  }
}

}  // namespace

void addCombinatorWorkloads() {
  addAtBothSizes("rota/when-all", gatherAll);
  addAtBothSizes("rota/when-any", raceAll);
  addAtBothSizes("rota/chain", chainAll);
}

}  // namespace bench
