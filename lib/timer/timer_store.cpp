#include "timer/timer_store.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "timer/moment.hpp"

namespace rota::detail {
namespace {

/// How long before the first of them is due the unsorted timers begin to be sorted. That takes tens
/// of milliseconds for a million, in slices so that the lock is never held for long.
constexpr std::chrono::nanoseconds sortingLead = std::chrono::seconds(1);
constexpr std::size_t sortingSlice = 256;

}  // namespace

TimePoint TimerStore::add(TimerPtr& timer) {
  const Timer& added = *timer;
  const Deadline deadline = added.deadline();
  TimerHeap& heap = heapOf(added);
  if (deadline.line == Deadline::Line::wall) {
    heap.insert(timer, added_++);
    // One that was planned may be outdated already.
    const std::optional<std::chrono::nanoseconds> lead = added.plannedUnder();
    greatestLead_ = std::max(greatestLead_, lead);
    return lead || heap.first()->timer.get() == &added ? TimePoint::min() : never;
  }
  if (deadline.at < heap.unsortedFrom() && deadline.remaining(clock_) < 2 * sortingLead) {
    heap.insert(timer, added_++);
    return TimePoint(deadline.at);
  }
  heap.insertUnsorted(timer, added_++);
  return TimePoint(deadline.at - sortingLead);
}

TimePoint TimerStore::place(Timer& timer, TimePoint at, TimePoint now) noexcept {
  const bool isNear = between(now, at) < 2 * sortingLead;
  heaps_.front().place(timer, at.time_since_epoch(), added_++, isNear);
  return isNear ? at : at - sortingLead;
}

TimerStore::Next TimerStore::next() const noexcept {
  // Steady time is read first, so that a jump between the two reads makes us early and not late.
  const TimePoint now = clock_.now();
  const TimePoint unsortedFrom(heaps_.front().unsortedFrom());
  if (unsortedFrom <= now) {
    return {.wakeAt = now, .mustSortFirst = true};
  }
  Next best;
  std::uint64_t bestSequence = 0;
  for (const TimerHeap& heap : heaps_) {
    const TimerHeap::Entry* entry = heap.first();
    if (entry == nullptr || entry->timer->deadline().isNever()) {
      continue;
    }
    const auto remaining = entry->timer->deadline().line == Deadline::Line::steady
                               ? between(now, TimePoint(entry->at))
                               : between(clock_.wallTime(), WallTime(entry->at));
    if (best.timer == nullptr ||
        std::tie(remaining, entry->sequence) < std::tie(best.remaining, bestSequence)) {
      best = {entry->timer.get(), remaining, after(now, remaining)};
      bestSequence = entry->sequence;
    }
  }
  best.wakeAt = std::min(best.dueAt, unsortedFrom == never ? never : unsortedFrom - sortingLead);
  return best;
}

void TimerStore::tidy() noexcept {
  constexpr std::size_t smallEnough = 1024;
  for (TimerHeap& each : heaps_) {
    each.shrinkIfSparse(smallEnough);
  }
  TimerHeap& heap = heaps_.front();
  const TimePoint from(heap.unsortedFrom());
  if (from != never && from - sortingLead <= clock_.now()) {
    heap.sort(sortingSlice);
  }
  bringOutdatedForward();
}

void TimerStore::bringOutdatedForward() noexcept {
  if (!greatestLead_) {
    return;
  }
  const Moment now(clock_);
  if (!now.isCorrectedSince(*greatestLead_)) {
    return;
  }
  greatestLead_.reset();
  TimerHeap& heap = heaps_.back();
  for (std::size_t position = 0; position < heap.entries().size(); ++position) {
    Timer& timer = *heap.entries()[position].timer;
    const std::optional<std::chrono::nanoseconds> lead = timer.plannedUnder();
    if (lead && now.isCorrectedSince(*lead)) {
      heap.bringForward(timer, std::chrono::nanoseconds::min());
    } else {
      greatestLead_ = std::max(greatestLead_, lead);
    }
  }
}

std::size_t TimerStore::size() const noexcept {
  return heaps_[0].entries().size() + heaps_[1].entries().size();
}

std::vector<TimerPtr> TimerStore::inOrder() const {
  std::vector<TimerHeap::Entry> entries;
  std::ranges::copy_if(heaps_[0].entries(), std::back_inserter(entries),
                       [](const TimerHeap::Entry& entry) { return !entry.timer->isReusable(); });
  const auto wallAhead = clock_.wallTime().time_since_epoch() - clock_.now().time_since_epoch();
  for (const TimerHeap::Entry& entry : heaps_[1].entries()) {
    entries.push_back({saturatingSum(entry.at, -wallAhead), entry.sequence, entry.timer});
  }
  std::sort(entries.begin(), entries.end());
  std::vector<TimerPtr> timers(entries.size());
  std::ranges::transform(entries, timers.begin(), &TimerHeap::Entry::timer);
  return timers;
}

}  // namespace rota::detail
