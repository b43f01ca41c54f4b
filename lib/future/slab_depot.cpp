#include "future/slab_depot.hpp"

#include <boost/intrusive/list.hpp>

#include <array>
#include <bit>
#include <memory>

#include "core/assert.hpp"
#include "core/immortal.hpp"
#include "core/mutex.hpp"
#include "future/spare_pages.hpp"
#include "platform/at_fork.hpp"
#include "platform/pages.hpp"

namespace rota::detail {
namespace {

template <class Tag>
using SlabHook =
    boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                     boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <class Item, class Tag>
using SlabList = boost::intrusive::list<Item, boost::intrusive::base_hook<SlabHook<Tag>>,
                                        boost::intrusive::constant_time_size<false>>;
struct WithRoom;
struct WithStale;

/// A huge page, with a bit for each of its slabs.
struct SlabPage : SlabHook<WithRoom>, SlabHook<WithStale> {
  using Bits = std::uint64_t;
  static constexpr Bits all = ~Bits{0};
  static_assert(hugePageBytes / slabBytes == 64);

  void* memory = nullptr;
  Bits unused = all;
  Bits stale = 0;       ///< Unused, but still taking the system's memory.
  bool isWhole = true;  ///< No part of it has been released.
};

/// The head of a slab that is in use.
struct alignas(slabBlockAlignment) Slab : SlabHook<WithRoom> {
  Slab(SlabPage& home, std::size_t ofClass) noexcept : page(home), sizeClass(ofClass) {}

  static Slab& of(void* block) noexcept {
    return *reinterpret_cast<Slab*>(static_cast<std::byte*>(block) -
                                    reinterpret_cast<std::uintptr_t>(block) % slabBytes);
  }

  [[nodiscard]] std::size_t blockBytes() const noexcept {
    return smallestSlabBlock + sizeClass * slabBlockAlignment;
  }
  [[nodiscard]] std::size_t capacity() const noexcept {
    return (slabBytes - sizeof(Slab)) / blockBytes();
  }

  /// In the order of their addresses, for the hardware's prefetcher.
  [[nodiscard]] BlockList cut() noexcept {
    BlockList blocks;
    for (std::size_t left = capacity(); left > 0; --left) {
      blocks.push(reinterpret_cast<std::byte*>(this + 1) + (left - 1) * blockBytes());
    }
    return blocks;
  }

  SlabPage& page;
  const std::size_t sizeClass;
  BlockList returned;
};

static_assert(sizeof(Slab) == slabBlockAlignment);

/// Deals out slabs. A page that falls unused is given up, unless it is the last with room. Of the
/// other unused slabs only the newest keep their memory.
class SlabPages {
 public:
  Slab& take(std::size_t sizeClass) {
    if (withRoom_.empty()) {
      auto fresh = std::make_unique<SlabPage>();
      fresh->memory = spares_.take();
      withRoom_.push_back(*fresh.release());
    }
    SlabPage& page = withRoom_.front();
    const int index = std::countr_zero(page.stale != 0 ? page.stale : page.unused);
    setStale(page, page.stale & ~bitOf(index));
    page.unused &= ~bitOf(index);
    if (page.unused == 0) {
      withRoom_.pop_front();
    }
    return *::new (static_cast<std::byte*>(page.memory) + offsetOf(index)) Slab(page, sizeClass);
  }

  void giveBack(Slab& slab) noexcept {
    SlabPage& page = slab.page;
    const auto index =
        static_cast<int>(reinterpret_cast<std::uintptr_t>(&slab) % hugePageBytes / slabBytes);
    std::destroy_at(&slab);
    ROTA_ASSERT((page.unused & bitOf(index)) == 0);
    if (page.unused == 0) {
      withRoom_.push_back(page);
    }
    page.unused |= bitOf(index);
    setStale(page, page.stale | bitOf(index));
    if (page.unused == SlabPage::all && &withRoom_.front() != &withRoom_.back()) {
      setStale(page, 0);
      page.isWhole ? spares_.giveBack(page.memory) : unmapHugePages(page.memory);
      delete &page;
    }
    while (stale_ > mostStale) {
      release(withStale_.front());
    }
  }

 private:
  static constexpr int mostStale = 192;

  static SlabPage::Bits bitOf(int index) noexcept { return SlabPage::Bits{1} << index; }
  static std::size_t offsetOf(int index) noexcept {
    return static_cast<std::size_t>(index) * slabBytes;
  }

  void setStale(SlabPage& page, SlabPage::Bits stale) noexcept {
    stale_ += std::popcount(stale) - std::popcount(page.stale);
    if (page.stale == 0 && stale != 0) {
      withStale_.push_back(page);
    } else if (stale == 0) {
      page.SlabHook<WithStale>::unlink();
    }
    page.stale = stale;
  }

  void release(SlabPage& page) noexcept {
    page.isWhole = false;
    while (page.stale != 0) {
      const int first = std::countr_zero(page.stale);
      const int count = std::countr_one(page.stale >> first);
      releasePartOf(page.memory, offsetOf(first), offsetOf(count));
      setStale(page, page.stale & (page.stale + bitOf(first)));  // The carry clears that run.
    }
  }

  SparePages spares_;
  SlabList<SlabPage, WithRoom> withRoom_;
  SlabList<SlabPage, WithStale> withStale_;
  int stale_ = 0;
};

struct Depot {
  SlabPages pages;
  std::array<SlabList<Slab, WithRoom>, sizeClasses> withRoom;
};

constinit Mutex depotMutex;  // Also guards each slab's head.
[[maybe_unused]] const bool depotSurvivesFork = holdAcrossFork<depotMutex>();

Depot& depot() noexcept ROTA_REQUIRES(depotMutex) {
  static const Immortal<Depot> instance;
  return *instance;
}

}  // namespace

BlockList takeFromDepot(std::size_t sizeClass) {
  Slab* fresh = nullptr;
  {
    const Lock lock(depotMutex);
    if (auto& slabs = depot().withRoom[sizeClass]; !slabs.empty()) {
      Slab& slab = slabs.front();
      slabs.pop_front();
      return std::exchange(slab.returned, {});
    }
    fresh = &depot().pages.take(sizeClass);
  }
  return fresh->cut();
}

void returnToDepot(BlockList& blocks) noexcept {
  if (blocks.empty()) {
    return;
  }
  Slab& slab = Slab::of(blocks.front());
  const Lock lock(depotMutex);
  if (slab.returned.empty()) {
    depot().withRoom[slab.sizeClass].push_back(slab);
  }
  slab.returned.splice(blocks);
  ROTA_ASSERT(slab.returned.size() <= slab.capacity());
  if (slab.returned.size() == slab.capacity()) {
    depot().pages.giveBack(slab);
  }
}

}  // namespace rota::detail
