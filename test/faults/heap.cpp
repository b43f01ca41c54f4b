#include "faults/heap.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <new>

#include "platform/pages.hpp"
#include "support/scale.hpp"

#ifdef __linux__
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace rota::faults {
namespace {

constexpr std::int64_t noCall = std::numeric_limits<std::int64_t>::max();

// Calls are numbered, and those from failFrom to failTo fail. All are relaxed, so that allocating
// adds no ordering that could hide a race from a sanitizer.
constinit std::atomic<std::int64_t> calls{0};
constinit std::atomic<std::int64_t> failFrom{noCall};
constinit std::atomic<std::int64_t> failTo{noCall};

// The fields of a Footprint; relaxed as well.
constinit std::atomic<std::int64_t> liveBlocks{0};
constinit std::atomic<std::int64_t> liveBytes{0};
constinit std::atomic<std::int64_t> liveMappedBytes{0};

void countBlock([[maybe_unused]] void* memory, std::int64_t sign) noexcept {
  liveBlocks.fetch_add(sign, std::memory_order_relaxed);
#ifdef __linux__
  // The portable fallback takes its huge pages from the heap.
  const std::size_t bytes = malloc_usable_size(memory);
  const bool isPage = bytes >= detail::hugePageBytes &&
                      reinterpret_cast<std::uintptr_t>(memory) % detail::hugePageBytes == 0;
  (isPage ? liveMappedBytes : liveBytes)
      .fetch_add(sign * static_cast<std::int64_t>(bytes), std::memory_order_relaxed);
#endif
}

void* tryAllocate(std::size_t size, std::align_val_t alignment) noexcept {
  const std::int64_t call = calls.fetch_add(1, std::memory_order_relaxed);
  if (call >= failFrom.load(std::memory_order_relaxed) &&
      call <= failTo.load(std::memory_order_relaxed)) {
    return nullptr;
  }
  void* memory = nullptr;
  const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  if (posix_memalign(&memory, boundary, std::max<std::size_t>(size, 1)) != 0) {
    return nullptr;
  }
  countBlock(memory, 1);
  return memory;
}

void release(void* memory) noexcept {
  if (memory != nullptr) {
    countBlock(memory, -1);
    std::free(memory);
  }
}

void* allocate(std::size_t size, std::align_val_t alignment) {
  if (void* memory = tryAllocate(size, alignment)) {
    return memory;
  }
  throw std::bad_alloc();
}

constexpr std::align_val_t usual{__STDCPP_DEFAULT_NEW_ALIGNMENT__};

}  // namespace

std::int64_t allocations() noexcept {
  return calls.load(std::memory_order_relaxed);
}

Footprint footprint() noexcept {
  return {liveBlocks.load(std::memory_order_relaxed), liveBytes.load(std::memory_order_relaxed),
          liveMappedBytes.load(std::memory_order_relaxed)};
}

Shortage::Shortage(std::int64_t granted, Length length) noexcept
    : firstToFail_(allocations() + granted) {
  failTo.store(length == Length::brief ? firstToFail_ : noCall, std::memory_order_relaxed);
  failFrom.store(firstToFail_, std::memory_order_relaxed);
}

Shortage::~Shortage() {
  failFrom.store(noCall, std::memory_order_relaxed);
}

bool Shortage::struck() const noexcept {
  return allocations() > firstToFail_;
}

}  // namespace rota::faults

// Every form, since a sanitizer brings its own of each, and those do not call one another.
// Not inlined, or GCC sees free() meet operator new and warns.
// clang-format off
namespace heap = rota::faults;
using std::align_val_t, std::nothrow_t;

void* operator new(std::size_t size) { return heap::allocate(size, heap::usual); }
void* operator new[](std::size_t size) { return heap::allocate(size, heap::usual); }
void* operator new(std::size_t size, align_val_t to) { return heap::allocate(size, to); }
void* operator new[](std::size_t size, align_val_t to) { return heap::allocate(size, to); }
void* operator new(std::size_t size, const nothrow_t&) noexcept { return heap::tryAllocate(size, heap::usual); }
void* operator new[](std::size_t size, const nothrow_t&) noexcept { return heap::tryAllocate(size, heap::usual); }
void* operator new(std::size_t size, align_val_t to, const nothrow_t&) noexcept { return heap::tryAllocate(size, to); }
void* operator new[](std::size_t size, align_val_t to, const nothrow_t&) noexcept { return heap::tryAllocate(size, to); }

[[gnu::noinline]] void operator delete(void* memory) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete[](void* memory) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete[](void* memory, std::size_t) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete(void* memory, align_val_t) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete[](void* memory, align_val_t) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t, align_val_t) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete[](void* memory, std::size_t, align_val_t) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete(void* memory, const nothrow_t&) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete[](void* memory, const nothrow_t&) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete(void* memory, align_val_t, const nothrow_t&) noexcept { heap::release(memory); }
[[gnu::noinline]] void operator delete[](void* memory, align_val_t, const nothrow_t&) noexcept { heap::release(memory); }
// clang-format on

// A sanitizer has to see these calls itself.
#if defined(__linux__) && defined(__LP64__) && !defined(ROTA_TEST_SANITIZED)
// NOLINTBEGIN(readability-*,bugprone-reserved-identifier,performance-no-int-to-ptr): the C
// library's.
extern "C" void* mmap(void* __addr, size_t __len, int __prot, int __flags, int __fd,
                      off_t __offset) noexcept {
  const long address =
      syscall(SYS_mmap, __addr, __len, long{__prot}, long{__flags}, long{__fd}, __offset);
  if (address != -1 && (__flags & MAP_FIXED) == 0) {
    heap::liveMappedBytes.fetch_add(static_cast<std::int64_t>(__len), std::memory_order_relaxed);
  }
  return reinterpret_cast<void*>(address);
}

extern "C" int munmap(void* __addr, size_t __len) noexcept {
  const long result = syscall(SYS_munmap, __addr, __len);
  if (result == 0) {
    heap::liveMappedBytes.fetch_sub(static_cast<std::int64_t>(__len), std::memory_order_relaxed);
  }
  return static_cast<int>(result);
}
// NOLINTEND(readability-*,bugprone-reserved-identifier,performance-no-int-to-ptr)
#endif
