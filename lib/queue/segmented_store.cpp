#include <algorithm>
#include <mutex>
#include <vector>

#include "core/chaos.hpp"
#include "core/fence.hpp"
#include "core/scope_exit.hpp"
#include "core/task_access.hpp"
#include "core/thread_context.hpp"
#include "queue/segment.hpp"
#include "queue/task_store.hpp"

namespace rota::detail {
namespace {

using Index = Slot::Index;

/// Each locked instruction waits out the misses before it, so the hardware alone fetches too late.
/// Past the end of a segment this asks for a line of no use, which is harmless.
void prefetchAhead(const Slot& slot) noexcept {
  constexpr std::size_t distance = 6 * sizeof(Slot);
  prefetchForWriting(reinterpret_cast<const char*>(&slot) + distance);
}

/// Tasks inline in a chain of segments.
///
/// A producer claims the next index with one compare-and-swap, fills that slot and stamps it.
/// Consumers take turns at the head, and stop at a slot that is not stamped yet; its producer wakes
/// one of them when it is. The two ends share no cache line but the slots themselves.
class SegmentedStore final : public TaskStore {
 public:
  SegmentedStore() : last_(Segment::allocate(Segment::smallest)), head_(last_) {
    openToProducers(*last_);
  }

  ~SegmentedStore() override {
    for (Task task; pop(task);) {
      task = nullptr;
    }
    Segment::deallocate(head_);
    if (Segment* spare = spare_.load()) {
      Segment::deallocate(spare);
    }
  }

  void push(Task& task) override {
    for (Backoff backoff;;) {
      // If the swap succeeds, `index` was current all along, so the segment was not replaced
      // between these reads. If it fails, nothing that they point to is touched.
      Index index = tail_.load(std::memory_order_relaxed);
      if (index >= tailEnd_.load(std::memory_order_acquire)) {
        grow(index);
        continue;
      }
      Slot* const slots = tailSlots_.load(std::memory_order_relaxed);
      const Index first = tailFirst_.load(std::memory_order_relaxed);
      chaos();
      if (tail_.compare_exchange_strong(index, index + 1)) {
        chaos();
        slots[index - first].fill(index, task);
        lightFence();
        prefetchAhead(slots[index - first]);
        return;
      }
      backoff.wait();
    }
  }

  bool pop(Task& task) noexcept override {
    Lease lease;
    Slot* slot = nullptr;
    {
      const HeadLock lock(*this);
      slot = front();
      if (slot == nullptr) {
        return false;
      }
      advance();
      prefetchAhead(*slot);
      if (TaskAccess::movesAsBytes(slot->task())) {
        task = std::move(slot->task());
        return true;
      }
      lease = leaseOn(*head_);
    }
    chaos();
    const NoInterruption quiet;
    task = std::move(slot->task());
    return true;
  }

  bool hasNext() noexcept override {
    // A producer that has yet to claim its index will see what the caller wrote. One that is
    // between claim and stamp is nearly always about to finish; if not, the fences settle it.
    constexpr int looks = 4;
    for (int look = 0;; ++look) {
      {
        const HeadLock lock(*this);
        const bool filled = front() != nullptr;
        if (filled || look == looks || tail_.load() == headIndex()) {
          return filled;
        }
      }
      look + 1 < looks ? relax(8) : heavyFence();
    }
  }

  std::size_t size() noexcept override {
    const HeadLock lock(*this);
    return tail_.load() - headIndex() - holes_;
  }

  void forEach(const Visitor& visit) override {
    const HeadLock lock(*this);
    scan([&](Segment& segment, Index index) {
      visit(segment.at(index).task());
      return true;
    });
  }

  void extract(Filter matches, std::size_t limit, std::list<Task>& into) override {
    struct Move {
      Lease lease;
      Task* from;
      std::list<Task> to;
    };
    std::vector<Move> moves;
    const ScopeExit afterUnlocking([&] {
      for (Move& move : moves) {
        move.to.front() = std::move(*move.from);
        into.splice(into.end(), move.to);
      }
    });
    const HeadLock lock(*this);
    scan([&](Segment& segment, Index index) {
      Slot& slot = segment.at(index);
      if (matches(slot.task())) {
        moves.push_back({leaseOn(segment), &slot.task(), std::list<Task>(1)});
        slot.makeHole(index);
        ++holes_;
      }
      return moves.size() < limit;
    });
    front();  // Steps over leading holes, so that a stalled queue does not pile them up.
  }

 private:
  struct Release {
    SegmentedStore* store;
    void operator()(Segment* segment) const noexcept { store->release(*segment); }
  };
  /// Keeps a segment from being recycled.
  using Lease = std::unique_ptr<Segment, Release>;

  /// Holds the head. Giving memory back is slow, so it leaves that until it has let go.
  class HeadLock {
   public:
    explicit HeadLock(SegmentedStore& store) noexcept : store_(store) { store_.headMutex_.lock(); }
    HeadLock(const HeadLock&) = delete;
    HeadLock& operator=(const HeadLock&) = delete;
    ~HeadLock() {
      Segment* passed = std::exchange(store_.passed_, nullptr);
      const Segment* const head = store_.head_;
      store_.headMutex_.unlock();
      while (passed != nullptr && passed != head) {
        store_.release(*std::exchange(passed, passed->next.load()));
      }
    }

   private:
    SegmentedStore& store_;
  };

  Lease leaseOn(Segment& segment) noexcept {
    segment.users.fetch_add(1, std::memory_order_relaxed);
    return Lease(&segment, Release{this});
  }

  void release(Segment& segment) noexcept {
    if (segment.users.fetch_sub(1, std::memory_order_acq_rel) != 1) {
      return;
    }
    if (Segment* surplus = spare_.exchange(&segment)) {
      Segment::deallocate(surplus);
    }
  }

  [[nodiscard]] Index headIndex() const noexcept {
    return headIndex_.load(std::memory_order_relaxed);
  }
  void advance() noexcept { headIndex_.store(headIndex() + 1, std::memory_order_relaxed); }

  /// Moves the head past holes and spent segments, and returns its slot if that is filled.
  Slot* front() noexcept {
    for (;; advance(), --holes_) {
      const Index index = headIndex();
      if (index == head_->end()) {
        Segment* next = head_->next.load();
        if (next == nullptr) {
          return nullptr;
        }
        passed_ = passed_ == nullptr ? head_ : passed_;
        head_ = next;
      }
      Slot& slot = head_->at(index);
      if (slot.isFilled(index)) {
        return &slot;
      }
      if (!slot.isHole(index)) {
        return nullptr;
      }
    }
  }

  /// Calls `visit` on each filled slot, while it returns true.
  template <class Visit>
  void scan(const Visit& visit) {
    const Index tail = tail_.load();
    for (Segment* segment = head_; segment != nullptr; segment = segment->next.load()) {
      Index runFrom = std::max(headIndex(), segment->first);
      for (Index index = runFrom; index < std::min(tail, segment->end());) {
        const bool known = segment->holesFrom <= index && index < segment->holesTo;
        Slot& slot = segment->at(index);
        if (!known && slot.isFilled(index) && !visit(*segment, index)) {
          return;
        }
        if (!known && !slot.isHole(index)) {
          runFrom = index + 1;
        }
        index = known ? segment->holesTo : index + 1;
        // Behind a task that stays at the head, each purge would otherwise walk every hole again.
        if (index - runFrom > segment->holesTo - segment->holesFrom) {
          segment->holesFrom = runFrom;
          segment->holesTo = index;
        }
      }
    }
  }

  /// Appends a segment that starts at `index`, unless another producer has.
  void grow(Index index) {
    const std::lock_guard lock(growMutex_);
    if (last_->end() != index) {
      return;
    }
    const std::size_t bytes = Segment::bytesFor(index - headIndex());
    Segment* segment = spare_.exchange(nullptr);
    if (segment != nullptr && segment->bytes != bytes) {
      Segment::deallocate(std::exchange(segment, nullptr));
    }
    if (segment == nullptr) {
      segment = Segment::allocate(bytes);
    }
    segment->first = segment->holesFrom = segment->holesTo = index;
    segment->next.store(nullptr, std::memory_order_relaxed);
    segment->users.store(1, std::memory_order_relaxed);
    std::exchange(last_, segment)->next.store(segment);
    chaos();
    openToProducers(*segment);
  }

  void openToProducers(Segment& segment) noexcept {
    tailSlots_.store(segment.slots(), std::memory_order_relaxed);
    tailFirst_.store(segment.first, std::memory_order_relaxed);
    tailEnd_.store(segment.end(), std::memory_order_release);
  }

  // The producers' end. The three words after tail_ describe last_; the release of tailEnd_ in
  // openToProducers() pairs with the acquire in push().
  alignas(cacheLine) std::atomic<Index> tail_{0};
  std::atomic<Index> tailEnd_{0};
  std::atomic<Index> tailFirst_{0};
  std::atomic<Slot*> tailSlots_{nullptr};

  alignas(cacheLine) BriefMutex growMutex_;  // Guards last_.
  Segment* last_;
  // A spent segment, passed from release() to grow(), so that a steady flow allocates nothing.
  std::atomic<Segment*> spare_{nullptr};

  // The consumers' end, guarded by headMutex_. headIndex_ is atomic only for grow()'s estimate.
  alignas(cacheLine) BriefMutex headMutex_;
  Segment* head_;
  std::atomic<Index> headIndex_{0};
  Segment* passed_ = nullptr;  // The first segment that the head has left under this lock.
  std::size_t holes_ = 0;
};

}  // namespace

std::unique_ptr<TaskStore> makeSegmentedStore() {
  return std::make_unique<SegmentedStore>();
}

}  // namespace rota::detail
