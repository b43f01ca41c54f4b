#pragma once

#include <rota/fork/detail/call.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <ranges>
#include <type_traits>
#include <utility>

// From the positions that the algorithms deal in to the user's integers and ranges.

namespace rota::detail {

template <class T>
concept Index = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= sizeof(Position);

[[noreturn]] void throwNegativeFirstIndex(std::int64_t first);

template <class Range>
concept Splittable = std::ranges::random_access_range<Range> && std::ranges::sized_range<Range>;

/// Whether `F` can be called with an element, again and again.
template <class F, class Range>
concept TakesElementOf =
    Splittable<Range> && std::invocable<F&, std::ranges::range_reference_t<Range>>;

template <class F, class Range>
using ResultForElementOf = std::invoke_result_t<F&, std::ranges::range_reference_t<Range>>;

/// A range's elements by position. It asks the range for its start just once: a view may do work
/// for that which is not thread-safe.
template <Splittable Range>
class Elements {
 public:
  using Iterator = std::ranges::iterator_t<Range>;

  explicit Elements(Range& range)
      : first_(std::ranges::begin(range)), size_(static_cast<Position>(std::ranges::size(range))) {}

  [[nodiscard]] Position size() const noexcept { return size_; }
  [[nodiscard]] Iterator at(Position position) const {
    return first_ + static_cast<std::iter_difference_t<Iterator>>(position);
  }
  [[nodiscard]] std::ranges::subrange<Iterator> in(Block block) const {
    return {at(block.begin), at(block.end)};
  }

  /// The first position in `block` whose element `predicate` accepts, or else the block's end.
  ///
  /// Gain: unrolled less, as `std::find_if` is, the find row costs 1.2 times as much. The
  /// prefetch and the runs that carry it are together worth another 1.15 to 1.3.
  template <class Predicate>
  [[nodiscard]] Position find(Block block, Predicate& predicate) const {
    constexpr int run = 16;
    Position position = block.begin;
    Iterator element = at(position);
    for (; block.end - position >= run; position += run, element += run) {
      prefetchNextPage(element);
#pragma GCC unroll 16
      for (int offset = 0; offset < run; ++offset) {
        if (std::invoke(predicate, element[offset])) {
          return position + static_cast<Position>(offset);
        }
      }
    }
    for (; position != block.end && !std::invoke(predicate, *element); ++element) {
      ++position;
    }
    return position;
  }

 private:
  /// The hardware's own prefetcher stops at the end of each page.
  static void prefetchNextPage([[maybe_unused]] const Iterator& element) noexcept {
    if constexpr (std::contiguous_iterator<Iterator>) {
      constexpr std::uintptr_t page = 4096;
      const auto address = reinterpret_cast<std::uintptr_t>(std::to_address(element));
      __builtin_prefetch(reinterpret_cast<const void*>(address + page));  // NOLINT(*-int-to-ptr)
    }
  }

  const Iterator first_;
  const Position size_;
};

}  // namespace rota::detail
