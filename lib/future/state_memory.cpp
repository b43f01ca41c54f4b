#include <rota/future/detail/state_memory.hpp>

#include <boost/intrusive/list.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <new>
#include <span>

#include "core/fork.hpp"
#include "core/huge_page.hpp"
#include "core/immortal.hpp"
#include "core/scope_exit.hpp"
#include "core/spin.hpp"
#include "future/spare_pages.hpp"

#if defined(__SANITIZE_ADDRESS__)
#define ROTA_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ROTA_ADDRESS_SANITIZER
#endif
#endif

namespace rota::detail {
namespace {

constexpr std::size_t smallestSlabBlock = 448;  // No state is much smaller.
constexpr std::size_t sizeClasses = (largestSlabBlock - smallestSlabBlock) / slabBlockAlignment + 1;

constexpr std::size_t sizeClassOf(std::size_t bytes) noexcept {
  return (std::max(bytes, smallestSlabBlock) - smallestSlabBlock + slabBlockAlignment - 1) /
         slabBlockAlignment;
}

/// The head of a huge page that is cut into blocks of one size.
class alignas(slabBlockAlignment) Slab : public boost::intrusive::list_base_hook<> {
 public:
  explicit Slab(std::size_t sizeClass) noexcept
      : blockBytes_(smallestSlabBlock + sizeClass * slabBlockAlignment) {}

  static Slab& of(void* block) noexcept {
    return *reinterpret_cast<Slab*>(static_cast<std::byte*>(block) -
                                    reinterpret_cast<std::uintptr_t>(block) % hugePageBytes);
  }

  [[nodiscard]] bool isUnused() const noexcept { return taken_ == 0; }
  [[nodiscard]] bool isExhausted() const noexcept {
    return returned_ == nullptr && uncut_ + blockBytes_ > hugePageBytes;
  }

  /// Fills as much of `blocks` as it can, and says how much.
  std::size_t take(std::span<void*> blocks) noexcept {
    std::size_t count = 0;
    for (; count < blocks.size() && returned_ != nullptr; ++count) {
      blocks[count] = std::exchange(returned_, returned_->next);
    }
    const std::size_t cut = std::min(blocks.size() - count, (hugePageBytes - uncut_) / blockBytes_);
    for (void*& block : blocks.subspan(count, cut)) {
      block = reinterpret_cast<std::byte*>(this) + std::exchange(uncut_, uncut_ + blockBytes_);
    }
    taken_ += count + cut;
    return count + cut;
  }

  void giveBack(void* block) noexcept {
    --taken_;
    returned_ = ::new (block) Returned{returned_};
  }

 private:
  struct Returned {
    Returned* next;
  };

  const std::size_t blockBytes_;
  std::size_t uncut_ = sizeof(Slab);
  std::size_t taken_ = 0;
  Returned* returned_ = nullptr;
};

/// The blocks of one size that a thread keeps at hand, so that it seldom takes the depot's lock.
struct Magazine {
  static constexpr std::size_t half = 32;
  std::array<void*, 2 * half> blocks{};
  std::size_t count = 0;
};

constinit BriefMutex depotMutex;  // Guards the depot and its slabs.
[[maybe_unused]] const bool depotSurvivesFork = holdAcrossFork<depotMutex>();

/// Every slab that has a block to give. One that falls unused is given up, unless it is the last of
/// its size with room.
class Depot {
 public:
  static Depot& instance() noexcept {
    static const Immortal<Depot> depot;
    return *depot;
  }

  [[gnu::noinline]] void fill(Magazine& magazine, std::size_t sizeClass) {
    const std::lock_guard lock(depotMutex);
    auto& slabs = withRoom_[sizeClass];
    if (slabs.empty()) {
      slabs.push_back(*::new (pages_.take()) Slab(sizeClass));
    }
    Slab& slab = slabs.front();
    magazine.count = slab.take({magazine.blocks.data(), Magazine::half});
    // Handed out in the order of their addresses, for the hardware's prefetcher.
    std::reverse(magazine.blocks.data(), magazine.blocks.data() + magazine.count);
    if (slab.isExhausted()) {
      slabs.pop_front();
    }
  }

  /// Takes back the blocks that have been in the magazine longest.
  [[gnu::noinline]] void drain(Magazine& magazine, std::size_t sizeClass,
                               std::size_t count) noexcept {
    const std::lock_guard lock(depotMutex);
    auto& slabs = withRoom_[sizeClass];
    for (std::size_t i = 0; i < count; ++i) {
      Slab& slab = Slab::of(magazine.blocks[i]);
      if (slab.isExhausted()) {
        slabs.push_back(slab);
      }
      slab.giveBack(magazine.blocks[i]);
      if (slab.isUnused() && slabs.size() > 1) {
        slabs.erase(slabs.iterator_to(slab));
        std::destroy_at(&slab);
        pages_.giveBack(&slab);
      }
    }
    std::copy(magazine.blocks.data() + count, magazine.blocks.data() + magazine.count,
              magazine.blocks.data());
    magazine.count -= count;
  }

 private:
  SparePages pages_;
  std::array<boost::intrusive::list<Slab>, sizeClasses> withRoom_;
};

/// Trivially destructible, so that it still works while its thread or the process is ending.
struct ThreadMemory {
  enum class Life : std::uint8_t { unused, keeping, ended };

  void drainAll() noexcept {
    for (std::size_t sizeClass = 0; sizeClass < sizeClasses; ++sizeClass) {
      Depot::instance().drain(magazines[sizeClass], sizeClass, magazines[sizeClass].count);
    }
  }

  /// Sees to it that what the magazines hold is not lost with the thread.
  void secure() noexcept {
    if (life == Life::unused) {
      life = Life::keeping;
      thread_local const ScopeExit atThreadExit([this] {
        life = Life::ended;
        drainAll();
      });
    } else if (life == Life::ended) {
      drainAll();
    }
  }

  std::size_t outstanding = 0;  // States made here, less those that died here.
  Life life = Life::unused;
  std::array<Magazine, sizeClasses> magazines{};
};

constinit thread_local ThreadMemory threadMemory;

}  // namespace

bool countNewState() noexcept {
#ifdef ROTA_ADDRESS_SANITIZER
  return false;  // It could not see into a slab.
#else
  constexpr std::size_t many = 128;
  return ++threadMemory.outstanding > many;
#endif
}

void countDeadState() noexcept {
  threadMemory.outstanding -= std::min<std::size_t>(threadMemory.outstanding, 1);
}

void* takeSlabBlock(std::size_t bytes) {
  Magazine& magazine = threadMemory.magazines[sizeClassOf(bytes)];
  if (magazine.count == 0) {
    Depot::instance().fill(magazine, sizeClassOf(bytes));
  }
  void* const block = magazine.blocks[--magazine.count];
  if (magazine.count > 0) {
    prefetchForWriting(magazine.blocks[magazine.count - 1], bytes);
  }
  threadMemory.secure();
  return block;
}

void returnSlabBlock(void* block, std::size_t bytes) noexcept {
  Magazine& magazine = threadMemory.magazines[sizeClassOf(bytes)];
  if (magazine.count == magazine.blocks.size()) {
    Depot::instance().drain(magazine, sizeClassOf(bytes), Magazine::half);
  }
  magazine.blocks[magazine.count++] = block;
  threadMemory.secure();
}

}  // namespace rota::detail
