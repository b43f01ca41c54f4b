#pragma once

#include <rota/queue/work_queue.hpp>
#include <rota/service/executor_service.hpp>

#include <array>
#include <atomic>
#include <memory>

#include "support/waiting.hpp"

namespace rota::faults {

inline std::array<WorkQueue, 5> everyQueue(Size capacity) {
  return {WorkQueue::segmented(capacity), WorkQueue::lockFree(capacity),
          WorkQueue::locked(capacity), WorkQueue::priority(capacity), WorkQueue::handoff()};
}

/// What a test throws on purpose. Making one allocates nothing.
struct Fault {};

/// A task that counts its runs, and whose copies can be counted. Copying it allocates nothing.
class Probe {
 public:
  static constexpr int answer = 42;

  int operator()() const {
    ++*runs_;
    return answer;
  }
  [[nodiscard]] int runs() const { return *runs_; }
  [[nodiscard]] bool isOnlyCopy() const { return runs_.use_count() == 1; }

 private:
  std::shared_ptr<std::atomic<int>> runs_ = std::make_shared<std::atomic<int>>(0);
};

template <class T>
[[nodiscard]] bool becomesReady(const Future<T>& future) {
  return future.wait_for(test::patience) == boost::future_status::ready;
}

/// Whether the executor still runs a task, and then terminates.
[[nodiscard]] inline bool goesOn(ExecutorService& executor) {
  if (!executor.awaitIdle(test::patience)) {
    return false;
  }
  Future<int> next = executor.submit(Probe());
  const bool ran = becomesReady(next) && next.get() == Probe::answer;
  executor.shutdown();
  return ran && executor.awaitTermination(test::patience);
}

}  // namespace rota::faults
