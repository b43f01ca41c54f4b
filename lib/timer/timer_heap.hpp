#pragma once

#include <rota/timer/detail/timer.hpp>

#include <boost/smart_ptr/shared_ptr.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace rota::detail {

using TimerPtr = boost::shared_ptr<Timer>;

/// Timers in exact order: by deadline, then by sequence. Insertion and removal are O(log n).
///
/// A four-way heap whose entries carry their keys, so that a comparison follows no pointer.
/// Each timer knows its position, which is how it is removed at cancel. Not thread-safe.
class TimerHeap {
 public:
  struct Entry {
    std::chrono::nanoseconds at;
    std::uint64_t sequence;
    TimerPtr timer;

    bool operator<(const Entry& other) const noexcept {
      return at != other.at ? at < other.at : sequence < other.sequence;
    }
  };

  [[nodiscard]] const std::vector<Entry>& entries() const noexcept { return entries_; }
  /// Null if the heap is empty.
  [[nodiscard]] const Entry* first() const noexcept {
    return entries_.empty() ? nullptr : &entries_.front();
  }

  /// Moves from `timer`, unless it throws.
  void insert(TimerPtr& timer, std::uint64_t sequence);
  /// Null if the timer is not here.
  TimerPtr remove(Timer& timer) noexcept;

 private:
  static constexpr std::size_t arity = 4;

  /// Puts `entry` where it belongs, starting from the gap at `position`.
  void settle(std::size_t position, Entry entry) noexcept;
  void put(std::size_t position, Entry&& entry) noexcept;

  std::vector<Entry> entries_;
};

}  // namespace rota::detail
