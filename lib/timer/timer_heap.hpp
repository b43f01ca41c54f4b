#pragma once

#include <rota/timer/detail/timer.hpp>

#include <boost/smart_ptr/shared_ptr.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "platform/burst_memory.hpp"

namespace rota::detail {

using TimerPtr = boost::shared_ptr<Timer>;

/// Timers in exact order: by deadline, then by sequence. Insertion and removal are O(log n).
///
/// A four-way heap whose entries carry their keys, so that a comparison follows no pointer.
/// Each timer knows its position, which is how it is removed at cancel. Not thread-safe.
///
/// Most distant timers are cancelled long before they are due, so they may wait unsorted behind the
/// heap, where both steps are O(1) and touch memory in order.
///
/// Gain: with every timer sorted at once, the timers row costs 1.5 times as much.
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

  [[nodiscard]] std::span<const Entry> entries() const noexcept { return entries_; }
  /// The soonest of the sorted timers; null if there is none.
  [[nodiscard]] const Entry* first() const noexcept {
    return sorted_ == 0 ? nullptr : &entries_.front();
  }
  /// No unsorted timer is due before this.
  [[nodiscard]] std::chrono::nanoseconds unsortedFrom() const noexcept { return unsortedFrom_; }

  /// Each moves from `timer`, unless it throws.
  void insert(TimerPtr& timer, std::uint64_t sequence);
  void insertUnsorted(TimerPtr& timer, std::uint64_t sequence);
  void sort(std::size_t most) noexcept;
  /// Null if the timer is not here.
  TimerPtr remove(Timer& timer) noexcept;

  /// Keeps room for one more reusable timer, so that inserting it never allocates.
  void reserve();
  /// Gives that up, for one that is not here.
  void unreserve() noexcept;
  /// Gives a reusable timer a new deadline, and inserts it if it is not here.
  void place(Timer& timer, std::chrono::nanoseconds at, std::uint64_t sequence,
             bool sorted) noexcept;
  /// Makes a sorted timer due sooner. Only entries before it in `entries` move.
  void bringForward(Timer& timer, std::chrono::nanoseconds at) noexcept;

  /// Gives up room that a burst has left, if there is more than for `smallEnough` timers and little
  /// is left to copy.
  void shrinkIfSparse(std::size_t smallEnough) noexcept;

 private:
  using Entries = std::vector<Entry, BurstAllocator<Entry>>;

  static constexpr std::size_t arity = 4;
  // `remove` leaves 8 MiB, since faulting that in again would be a tenth of the next burst's cost.
  static constexpr std::size_t keptForNextBurst = std::size_t{1} << 18;

  void makeRoomForOneMore();
  /// Takes the room that was kept for the timer, or makes some.
  void takeRoomFor(const Timer& timer);
  /// Puts `entry` where it belongs, starting from the gap at `position`.
  void settle(std::size_t position, Entry entry) noexcept;
  void put(std::size_t position, Entry&& entry) noexcept;
  void move(std::size_t from, std::size_t to) noexcept;
  void forgetBoundIfAllSorted() noexcept;

  Entries entries_;  // The heap, and then the unsorted ones.
  std::size_t sorted_ = 0;
  std::size_t kept_ = 0;  // Spare capacity, which belongs to the reusable timers that are not here.
  std::chrono::nanoseconds unsortedFrom_ = std::chrono::nanoseconds::max();
};

}  // namespace rota::detail
