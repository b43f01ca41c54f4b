#include "faults/heap.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <new>

namespace rota::faults {
namespace {

constexpr std::int64_t noCall = std::numeric_limits<std::int64_t>::max();

// Calls are numbered, and those from failFrom to failTo fail. All are relaxed, so that allocating
// adds no ordering that could hide a race from a sanitizer.
constinit std::atomic<std::int64_t> calls{0};
constinit std::atomic<std::int64_t> failFrom{noCall};
constinit std::atomic<std::int64_t> failTo{noCall};

void* tryAllocate(std::size_t size, std::align_val_t alignment) noexcept {
  const std::int64_t call = calls.fetch_add(1, std::memory_order_relaxed);
  if (call >= failFrom.load(std::memory_order_relaxed) &&
      call <= failTo.load(std::memory_order_relaxed)) {
    return nullptr;
  }
  void* memory = nullptr;
  const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  return posix_memalign(&memory, boundary, std::max<std::size_t>(size, 1)) == 0 ? memory : nullptr;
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

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory, std::size_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, align_val_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory, align_val_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t, align_val_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory, std::size_t, align_val_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, const nothrow_t&) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory, const nothrow_t&) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, align_val_t, const nothrow_t&) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory, align_val_t, const nothrow_t&) noexcept { std::free(memory); }
// clang-format on
