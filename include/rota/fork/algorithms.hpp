#pragma once

#include <rota/core/detail/callable.hpp>
#include <rota/fork/detail/call.hpp>
#include <rota/fork/detail/elements.hpp>
#include <rota/fork/detail/reduction.hpp>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <functional>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>

namespace rota {

/// Calls `body(i)` for each `i` from `first` up to `last`, in their common type. A backward range
/// does nothing. If that type is unsigned, a negative `first` throws `std::invalid_argument`.
///
/// Any thread may call it. It runs, stops and throws as `forkJoin` does, and chooses its own grain.
/// `body` is not copied, and is called from several threads at once; an empty one throws
/// `std::invalid_argument`.
template <class First, class Last, class Body>
void parallelFor(First first, Last last, Body&& body) {
  if constexpr (!detail::Index<First> || !detail::Index<Last>) {
    static_assert(detail::Index<First> && detail::Index<Last>, "parallelFor needs two integers");
  } else if constexpr (constexpr bool fits = std::invocable<Body&, std::common_type_t<First, Last>>;
                       !fits) {
    static_assert(fits, "parallelFor needs a callable that takes an index");
  } else {
    using Index = std::common_type_t<First, Last>;
    detail::requireCallable(body, "body");
    if (std::cmp_greater_equal(+first, +last)) {
      return;
    }
    if (std::is_unsigned_v<Index> && std::cmp_less(+first, 0)) {
      detail::throwNegativeFirstIndex(static_cast<std::int64_t>(+first));
    }
    const auto origin = static_cast<detail::Position>(+first);
    const detail::Position size = static_cast<detail::Position>(+last) - origin;
    detail::sweep(size, detail::Grain::paced, [&](detail::Call&, detail::Block block) {
      const auto end = static_cast<Index>(origin + block.end);
      // Gain: rolled up, the small loop costs 1.2 times as much.
#pragma GCC unroll 4
      for (auto index = static_cast<Index>(origin + block.begin); index < end; ++index) {
        static_cast<void>(std::invoke(body, Index{index}));
      }
    });
  }
}

/// Calls `body(element)` for each element of a sized random-access range. The rules of
/// `parallelFor` apply.
template <class Range, class Body>
void parallelForEach(Range&& range, Body&& body) {
  if constexpr (!detail::TakesElementOf<Body, Range>) {
    static_assert(detail::TakesElementOf<Body, Range>,
                  "parallelForEach needs a sized random-access range, and a callable that takes "
                  "its elements");
  } else {
    detail::requireCallable(body, "body");
    const detail::Elements<Range> elements(range);
    detail::sweep(elements.size(), detail::Grain::paced, [&](detail::Call&, detail::Block block) {
      for (auto&& element : elements.in(block)) {
        static_cast<void>(std::invoke(body, std::forward<decltype(element)>(element)));
      }
    });
  }
}

/// Combines `transform(element)` of all the elements of a sized random-access range, in order.
/// `combine` must be associative, and `identity` must leave the other operand as it is: it is used
/// many times. The grouping depends only on the range's size. The rules of `parallelFor` apply.
template <class Range, class T, class Combine, class Transform = std::identity>
[[nodiscard]] T parallelReduce(Range&& range, T identity, Combine&& combine,
                               Transform&& transform = {}) {
  if constexpr (!detail::TakesElementOf<Transform, Range>) {
    static_assert(detail::TakesElementOf<Transform, Range>,
                  "parallelReduce needs a sized random-access range, and a transform that takes "
                  "its elements");
  } else if constexpr (constexpr bool fits =
                           std::copyable<T> && detail::Combines<Combine, T, T> &&
                           detail::Combines<Combine, T,
                                            detail::ResultForElementOf<Transform, Range>>;
                       !fits) {
    static_assert(fits,
                  "parallelReduce needs a copyable identity, and a combine that makes one of its "
                  "type out of two, and out of one and an element");
  } else if constexpr (constexpr bool truncates =
                           detail::Truncates<Combine, T,
                                             detail::ResultForElementOf<Transform, Range>>;
                       truncates) {
    static_assert(!truncates,
                  "parallelReduce needs a floating-point identity, such as 0.0, if combine returns "
                  "floating point: the result has the type of the identity");
  } else {
    detail::requireCallable(combine, "combine");
    detail::requireCallable(transform, "transform");
    return detail::Reduction<Range, T, Combine, Transform>{
        detail::Elements<Range>(range), std::move(identity), combine, transform}();
  }
}

/// An iterator to the first element of a sized random-access range that `predicate` accepts, or to
/// the end. It may try some beyond that one, and ignores what those throw. Otherwise the rules of
/// `parallelFor` apply.
template <class Range, class Predicate>
[[nodiscard]] auto parallelFindFirst(Range&& range, Predicate&& predicate) {
  if constexpr (constexpr bool fits = requires {
                  requires detail::TakesElementOf<Predicate, Range>;
                  requires std::predicate<Predicate&, std::ranges::range_reference_t<Range>>;
                }; !fits) {
    static_assert(fits,
                  "parallelFindFirst needs a sized random-access range, and a predicate that takes "
                  "its elements");
  } else {
    detail::requireCallable(predicate, "predicate");
    const detail::Elements<Range> elements(range);
    const detail::Position found = detail::findLowest(
        elements.size(), [&](detail::Block block) { return elements.find(block, predicate); });
    return std::ranges::borrowed_iterator_t<Range>(elements.at(found));
  }
}

/// Calls `visit(element)`, which returns a `std::optional`, over a sized random-access range until
/// one has a value. Returns any one such hit, or nothing. A hit stops the other visits and all that
/// they have forked. The rules of `parallelFor` apply.
template <class Range, class Visit>
[[nodiscard]] auto parallelSearch(Range&& range, Visit&& visit) {
  if constexpr (constexpr bool fits = requires {
                  requires detail::TakesElementOf<Visit, Range>;
                  requires detail::isOptional<
                      std::remove_cvref_t<detail::ResultForElementOf<Visit, Range>>>;
                }; !fits) {
    static_assert(fits,
                  "parallelSearch needs a sized random-access range, and a callable that takes its "
                  "elements and returns std::optional");
  } else {
    using Hit = std::remove_cvref_t<detail::ResultForElementOf<Visit, Range>>;
    detail::requireCallable(visit, "visit");
    const detail::Elements<Range> elements(range);
    Hit result;
    std::atomic<bool> taken{false};  // Whoever sets it writes the result, which the joins publish.
    const auto visitAll = [&](detail::Call& call, detail::Block block) {
      const detail::ForkChain& chain = detail::ForkChain::current();
      for (auto&& element : elements.in(block)) {
        if (Hit hit = std::invoke(visit, std::forward<decltype(element)>(element))) {
          if (!taken.exchange(true, std::memory_order_relaxed)) {
            result.emplace(std::move(*hit));
            call.end();
          }
          return;
        }
        if (chain.isStopping()) {
          return;
        }
      }
    };
    detail::sweep(elements.size(), detail::Grain::paced, visitAll);
    return result;
  }
}

}  // namespace rota
