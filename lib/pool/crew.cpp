#include "pool/crew.hpp"

#include <algorithm>

#include "core/assert.hpp"

namespace rota::detail {

void Crew::setLimits(const Limits& limits) noexcept {
  const std::size_t before = threadsBeforeQueueing();
  limits_ = limits;
  if (threadsBeforeQueueing() > before) {
    noteChange();
  }
}

void Crew::release() noexcept {
  ROTA_ASSERT(starting_ > 0);
  --starting_;
}

void Crew::enlist(const std::shared_ptr<Worker>& worker) {
  while (noneFreeBelow_ < slots_.size() && slots_[noneFreeBelow_]) {
    ++noneFreeBelow_;
  }
  if (noneFreeBelow_ == slots_.size()) {
    slots_.emplace_back();
  }
  worker->index = noneFreeBelow_;
  slots_[worker->index] = worker;
  release();
  largest_ = std::max(largest_, ++onDuty_);
}

void Crew::retire(Worker& worker) noexcept {
  ROTA_ASSERT(slots_.at(worker.index).get() == &worker && !worker.is_linked());
  retired_.add(worker.tally);
  noneFreeBelow_ = std::min(noneFreeBelow_, worker.index);
  slots_[worker.index] = nullptr;
  while (!slots_.empty() && !slots_.back()) {
    slots_.pop_back();
  }
  noneFreeBelow_ = std::min(noneFreeBelow_, slots_.size());
  --onDuty_;
  ++exiting_;
}

void Crew::exited() noexcept {
  ROTA_ASSERT(exiting_ > 0);
  --exiting_;
}

std::uint64_t Crew::completed() const noexcept {
  std::uint64_t total = retired_.completed.get();
  forEach([&total](const Worker& worker) { total += worker.tally.completed.get(); });
  return total;
}

std::uint64_t Crew::longestRun() const noexcept {
  std::uint64_t longest = 0;
  forEach([&longest](const Worker& worker) {
    longest = std::max(longest, worker.tally.completed.get() - worker.completedAtLastRest);
  });
  return longest;
}

void Crew::addTo(PoolStats& stats) const noexcept {
  stats.threads += onDuty_;
  stats.largestThreads += largest_;
  retired_.addTo(stats);
  forEach([&stats](const Worker& worker) {
    stats.active += worker.busy.load(std::memory_order_acquire) ? 1U : 0U;
    stats.suspended -= std::min(stats.suspended, static_cast<std::size_t>(worker.coroutines.get()));
    worker.tally.addTo(stats);
  });
}

}  // namespace rota::detail
