#include "timer/timer_heap.hpp"

#include <algorithm>

namespace rota::detail {

void TimerHeap::insert(TimerPtr& timer, std::uint64_t sequence) {
  entries_.emplace_back();
  settle(entries_.size() - 1, {timer->at_, sequence, std::move(timer)});
}

TimerPtr TimerHeap::remove(Timer& timer) noexcept {
  const std::size_t position = std::exchange(timer.position_, Timer::absent);
  if (position == Timer::absent) {
    return nullptr;
  }
  TimerPtr removed = std::move(entries_[position].timer);
  Entry last = std::move(entries_.back());
  entries_.pop_back();
  if (position < entries_.size()) {
    settle(position, std::move(last));
  }
  return removed;
}

void TimerHeap::settle(std::size_t position, Entry entry) noexcept {
  while (position > 0 && entry < entries_[(position - 1) / arity]) {
    const std::size_t parent = (position - 1) / arity;
    put(position, std::move(entries_[parent]));
    position = parent;
  }
  while (position * arity + 1 < entries_.size()) {
    Entry* const children = &entries_[position * arity + 1];
    Entry* const least = std::min_element(
        children, children + std::min(arity, entries_.size() - position * arity - 1));
    if (!(*least < entry)) {
      break;
    }
    put(position, std::move(*least));
    position = static_cast<std::size_t>(least - entries_.data());
  }
  put(position, std::move(entry));
}

void TimerHeap::put(std::size_t position, Entry&& entry) noexcept {
  entry.timer->position_ = static_cast<std::uint32_t>(position);
  entries_[position] = std::move(entry);
}

}  // namespace rota::detail
