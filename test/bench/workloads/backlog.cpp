#include "workloads/backlog.hpp"

#include <cstdint>

#include <rota/rota.hpp>

#include "harness/checklist.hpp"
#include "harness/harness.hpp"
#include "harness/process.hpp"

namespace bench {
namespace {

Figures fillAndDrain(std::int64_t tasks) {
  Checklist checklist(tasks);
  rota::ThreadPoolExecutor pool({.corePoolSize = 2});
  pool.prestartAllCoreThreads();
  pool.pause();
  const double empty = residentBytes();

  const auto fillStart = Clock::now();
  for (std::int64_t number = 1; number <= tasks; ++number) {
    pool.execute([&checklist, number] { checklist.tick(number); });
  }
  const auto filling = Clock::now() - fillStart;
  const double full = residentBytes();
  require(static_cast<std::int64_t>(pool.getQueue().size()) == tasks, "every task is queued");

  const auto drainStart = Clock::now();
  pool.resume();
  checklist.await();
  pool.awaitIdle();
  const auto draining = Clock::now() - drainStart;
  const double drained = residentBytes();

  return {{"ns", nanosecondsEach(filling + draining, tasks)},
          {"bytes", (full - empty) / static_cast<double>(tasks)},
          {"freed", 100 * (full - drained) / (full - empty)}};
}

/// One pass warms up, as elsewhere. A virtual machine may have to get memory from its host the
/// first time, at several times the cost of all the rest, and that would fall on either size by
/// chance.
Figures secondPass(std::int64_t tasks) {
  fillAndDrain(tasks);
  return fillAndDrain(tasks);
}

}  // namespace

void addBacklogWorkloads() {
  addOneShot("rota/backlog-1m", [] { return secondPass(1'000'000); });
  addOneShot("rota/backlog-10m", [] { return secondPass(10'000'000); });
}

}  // namespace bench
