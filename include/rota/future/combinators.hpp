#pragma once

#include <rota/future/future.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <ranges>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace rota {
namespace detail {

[[noreturn]] void throwNothingToChooseFrom(const char* caller);

/// A range of futures, passed as an rvalue since they are consumed.
template <class R>
concept FutureRange =
    !std::is_lvalue_reference_v<R> && std::ranges::forward_range<R> &&
    AnyFuture<std::ranges::range_value_t<R>> &&
    std::same_as<std::ranges::range_reference_t<R>, std::ranges::range_value_t<R>&>;

template <class T>
using InTuple = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class T>
struct AllOf {
  using Element = std::conditional_t<std::is_reference_v<T>,
                                     std::reference_wrapper<std::remove_reference_t<T>>, T>;
  using Type = std::vector<Element>;

  static Type collect(Gather& gather) {
    Type values;
    values.reserve(gather.sources().size());
    for (const Link& link : gather.sources()) {
      values.push_back(valueOf<T>(*link.source));
    }
    return values;
  }
};

template <>
struct AllOf<void> {
  using Type = void;
  static void collect(Gather& /*gather*/) {}
};

template <class... Ts>
std::tuple<InTuple<Ts>...> collectTuple(Gather& gather) {
  const auto take = []<class T>(std::type_identity<T>, const Link& link) -> InTuple<T> {
    if constexpr (std::is_void_v<T>) {
      return {};
    } else {
      return valueOf<T>(*link.source);
    }
  };
  auto link = gather.sources().begin();
  return {take(std::type_identity<Ts>(), *link++)...};
}

/// `forEach` calls its argument with each future, and is called twice: to check, and to consume.
template <class R, class ForEach>
Future<R> combine(const char* caller, Gather::Goal goal, R (*collect)(Gather&),
                  const ForEach& forEach) {
  std::size_t count = 0;
  std::shared_ptr<ExecutorCore> origin;
  forEach([&]<class F>(const F& future) {
    requireValid(future, caller);
    ++count;
    if constexpr (std::derived_from<F, Future<typename F::value_type>>) {
      if (const Node* node = origin ? nullptr : FutureAccess::stateOf(future)) {
        origin = node->origin();
      }
    }
  });
  if (count == 0 && goal == Gather::Goal::firstValue) {
    throwNothingToChooseFrom(caller);
  }
  auto gather = makeState<GatherState<R>>(std::move(origin), count, goal, collect);
  forEach([&]<class F>(F& future) {
    if (!statePointerOf<typename F::value_type>(future)) {
      throwInvalidFuture(caller);  // It was given twice.
    }
    gather->add(adopt(future));
  });
  gather->start();
  return futureOf<R>(std::move(gather));
}

template <class Range>
auto eachOfRange(Range& futures) {
  return [&futures](const auto& visit) {
    for (auto& future : futures) {
      visit(future);
    }
  };
}

template <class... Futures>
auto eachOf(Futures&... futures) {
  return [&futures...](const auto& visit) { (visit(futures), ...); };
}

}  // namespace detail

// Each consumes its futures, and cancels those that it turns out not to need; a plain
// `boost::future` is abandoned instead. An invalid future throws `std::invalid_argument`.

/// All the values, in order: a `vector<T>`, of `reference_wrapper` for references, or nothing for
/// `void`. The first failure or cancellation decides instead.
template <detail::FutureRange Range>
[[nodiscard]] auto whenAll(Range&& futures) {
  using All = detail::AllOf<typename std::ranges::range_value_t<Range>::value_type>;
  return detail::combine("whenAll", detail::Gather::Goal::allValues, &All::collect,
                         detail::eachOfRange(futures));
}

/// The same as a tuple, with `std::monostate` for `void`.
template <detail::AnyFuture... Futures>
  requires(sizeof...(Futures) > 0)
[[nodiscard]] auto whenAll(Futures&&... futures) {
  return detail::combine("whenAll", detail::Gather::Goal::allValues,
                         &detail::collectTuple<typename Futures::value_type...>,
                         detail::eachOf(futures...));
}

/// The first value, else the last failure. An empty range throws `std::invalid_argument`.
template <detail::FutureRange Range>
[[nodiscard]] auto whenAny(Range&& futures) {
  using T = typename std::ranges::range_value_t<Range>::value_type;
  return detail::combine("whenAny", detail::Gather::Goal::firstValue, &detail::winningValue<T>,
                         detail::eachOfRange(futures));
}

template <detail::AnyFuture First, detail::AnyFuture... Rest>
[[nodiscard]] auto whenAny(First&& first, Rest&&... rest) {
  using T = typename First::value_type;
  static_assert((std::same_as<T, typename Rest::value_type> && ...),
                "whenAny needs futures of one value type");
  return detail::combine("whenAny", detail::Gather::Goal::firstValue, &detail::winningValue<T>,
                         detail::eachOf(first, rest...));
}

}  // namespace rota
