#include "timer/timer_heap.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <new>
#include <utility>

#include "core/assert.hpp"
#include "platform/prefetch.hpp"

namespace rota::detail {

void TimerHeap::insert(TimerPtr& timer, std::uint64_t sequence) {
  ROTA_ASSERT(timer->position_ == Timer::absent);
  takeRoomFor(*timer);
  entries_.emplace_back();
  move(sorted_, entries_.size() - 1);
  settle(sorted_++, {timer->at_, sequence, std::move(timer)});
}

void TimerHeap::insertUnsorted(TimerPtr& timer, std::uint64_t sequence) {
  Timer& added = *timer;
  ROTA_ASSERT(added.position_ == Timer::absent);
  takeRoomFor(added);
  entries_.emplace_back(added.at_, sequence, std::move(timer));
  added.position_ = static_cast<std::uint32_t>(entries_.size() - 1);
  unsortedFrom_ = std::min(unsortedFrom_, added.at_);
}

void TimerHeap::sort(std::size_t most) noexcept {
  for (; most > 0 && sorted_ < entries_.size(); --most) {
    const std::size_t position = sorted_++;
    settle(position, std::move(entries_[position]));
  }
  forgetBoundIfAllSorted();
}

TimerPtr TimerHeap::remove(Timer& timer) noexcept {
  std::size_t gap = std::exchange(timer.position_, Timer::absent);
  if (gap == Timer::absent) {
    return nullptr;
  }
  ROTA_ASSERT(entries_.at(gap).timer.get() == &timer);
  TimerPtr removed = std::move(entries_[gap].timer);
  if (gap < sorted_) {
    --sorted_;
    if (gap != sorted_) {
      settle(gap, std::move(entries_[sorted_]));
    }
    gap = sorted_;
  }
  move(entries_.size() - 1, gap);
  entries_.pop_back();
  if (entries_.size() > 1) {
    // Removals come in runs, and each tells the last timer its new place. That one has gone cold.
    prefetchForWriting(&entries_[entries_.size() - 2].timer->position_);
  }
  forgetBoundIfAllSorted();
  if (timer.isReusable()) {
    ++kept_;
  } else {
    shrinkIfSparse(keptForNextBurst);
  }
  return removed;
}

void TimerHeap::reserve() {
  makeRoomForOneMore();
  ++kept_;
}

void TimerHeap::unreserve() noexcept {
  ROTA_ASSERT(kept_ > 0);
  --kept_;
  shrinkIfSparse(keptForNextBurst);
}

void TimerHeap::place(Timer& timer, std::chrono::nanoseconds at, std::uint64_t sequence,
                      bool sorted) noexcept {
  ROTA_ASSERT(timer.isReusable());
  timer.at_ = at;
  if (const std::size_t position = timer.position_; position != Timer::absent) {
    if (sorted == (position < sorted_)) {
      Entry& entry = entries_[position];
      entry.at = at;
      entry.sequence = sequence;
      if (sorted) {
        settle(position, std::move(entry));
      } else {
        unsortedFrom_ = std::min(unsortedFrom_, at);
      }
      return;
    }
    remove(timer);
  }
  TimerPtr unowned(TimerPtr(), &timer);
  sorted ? insert(unowned, sequence) : insertUnsorted(unowned, sequence);
}

void TimerHeap::bringForward(Timer& timer, std::chrono::nanoseconds at) noexcept {
  ROTA_ASSERT(timer.position_ < sorted_);
  Entry& entry = entries_[timer.position_];
  entry.at = timer.at_ = std::min(at, entry.at);
  settle(timer.position_, std::move(entry));
}

void TimerHeap::makeRoomForOneMore() {
  if (const std::size_t inUse = entries_.size() + kept_; inUse == entries_.capacity()) {
    entries_.reserve(std::bit_ceil(inUse + 1));
  }
}

void TimerHeap::takeRoomFor(const Timer& timer) {
  if (timer.isReusable()) {
    ROTA_ASSERT(kept_ > 0 && entries_.size() + kept_ <= entries_.capacity());
    --kept_;
  } else {
    makeRoomForOneMore();
  }
}

void TimerHeap::settle(std::size_t position, Entry entry) noexcept {
  while (position > 0 && entry < entries_[(position - 1) / arity]) {
    const std::size_t parent = (position - 1) / arity;
    move(parent, position);
    position = parent;
  }
  while (position * arity + 1 < sorted_) {
    Entry* const children = &entries_[position * arity + 1];
    Entry* const least =
        std::min_element(children, children + std::min(arity, sorted_ - position * arity - 1));
    if (!(*least < entry)) {
      break;
    }
    put(position, std::move(*least));
    position = static_cast<std::size_t>(least - entries_.data());
  }
  put(position, std::move(entry));
}

void TimerHeap::move(std::size_t from, std::size_t to) noexcept {
  if (from != to) {
    put(to, std::move(entries_[from]));
  }
}

void TimerHeap::put(std::size_t position, Entry&& entry) noexcept {
  entry.timer->position_ = static_cast<std::uint32_t>(position);
  entries_[position] = std::move(entry);
}

void TimerHeap::shrinkIfSparse(std::size_t smallEnough) noexcept {
  constexpr std::size_t sparse = 64;
  const std::size_t inUse = entries_.size() + kept_;
  if (entries_.capacity() > smallEnough && inUse < entries_.capacity() / sparse) {
    try {
      Entries fewer;
      fewer.reserve(std::bit_ceil(2 * inUse));
      std::ranges::move(entries_, std::back_inserter(fewer));
      entries_.swap(fewer);
    } catch (const std::bad_alloc&) {
      return;  // It keeps what it has, until the next time.
    }
  }
}

void TimerHeap::forgetBoundIfAllSorted() noexcept {
  if (sorted_ == entries_.size()) {
    unsortedFrom_ = std::chrono::nanoseconds::max();
  }
}

}  // namespace rota::detail
