#include <rota/fork/algorithms.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <numeric>
#include <ranges>
#include <stdexcept>
#include <vector>

#include "fork/pace.hpp"
#include "fork/support.hpp"

BOOST_FIXTURE_TEST_SUITE(loops, rota::test::Patient)

using namespace rota;
using namespace rota::test;

BOOST_AUTO_TEST_CASE(each_index_is_visited_once_with_no_grain_size) {
  everywhere([] {
    for (const std::size_t size : {0U, 1U, 2U, 3U, 17U, 1025U, 50'000U}) {
      std::vector<int> visits(size);
      parallelFor(0, size, [&](std::size_t index) { ++visits.at(index); });
      BOOST_TEST((visits == std::vector(size, 1)));
    }
  });
}

template <class Index, class First, class Last>
void expectIndices(First first, Last last, const std::vector<Index>& expected) {
  Log<Index> log;
  parallelFor(first, last, [&](auto index) {
    static_assert(std::is_same_v<decltype(index), Index>);
    log.add(index);
  });
  std::vector<Index> seen = log.entries();
  std::sort(seen.begin(), seen.end());
  BOOST_TEST((seen == expected));
}

constexpr auto lowest = std::numeric_limits<std::int64_t>::min();
constexpr auto highest = std::numeric_limits<std::int64_t>::max();
constexpr auto highestUnsigned = std::numeric_limits<std::uint64_t>::max();

BOOST_AUTO_TEST_CASE(an_empty_or_backward_range_does_nothing) {
  expectIndices<int>(3, 3, {});
  expectIndices<int>(3, -3, {});
  expectIndices<std::int64_t>(highest, lowest, {});
  expectIndices<std::uint64_t>(std::uint64_t{0}, -1, {});
}

BOOST_AUTO_TEST_CASE(bounds_of_two_types_give_indices_of_their_common_type) {
  expectIndices<int>(-2, 1, {-2, -1, 0});
  expectIndices<int>(std::int8_t{-1}, std::uint8_t{1}, {-1, 0});
  expectIndices<std::int64_t>(std::int64_t{-1}, 1U, {-1, 0});
  expectIndices<std::uint64_t>(1, std::uint64_t{3}, {1, 2});
}

BOOST_AUTO_TEST_CASE(a_negative_first_index_is_refused_if_the_index_is_unsigned) {
  BOOST_CHECK_EXCEPTION(expectIndices<std::uint64_t>(-2, std::uint64_t{3}, {}),
                        std::invalid_argument, [](const std::exception& error) {
                          return std::string_view(error.what()).starts_with("first (-2) must not");
                        });
}

BOOST_AUTO_TEST_CASE(bounds_may_be_the_extremes_of_their_type) {
  expectIndices<std::int64_t>(lowest, lowest + 2, {lowest, lowest + 1});
  expectIndices<std::int64_t>(highest - 2, highest, {highest - 2, highest - 1});
  expectIndices<std::uint64_t>(highestUnsigned - 1, highestUnsigned, {highestUnsigned - 1});
  std::atomic<int> count = 0;
  parallelFor(std::int8_t{-128}, std::int8_t{127}, [&](std::int8_t) { ++count; });
  BOOST_TEST(count == 255);
}

BOOST_AUTO_TEST_CASE(an_exception_ends_even_the_longest_loop) {
  everywhere([] {
    const auto failSoon = [](std::int64_t index) {
      if (index == lowest + 10'000) {
        throw Fault(1);
      }
    };
    BOOST_TEST(outcomeOf([&] { parallelFor(lowest, highest, failSoon); }) == 1);
  });
}

BOOST_AUTO_TEST_CASE(even_two_slow_elements_run_side_by_side) {
  for (const int count : {2, 5}) {
    onWorkers(count, [count] {
      std::deque<Meeting> meetings;
      const std::vector<int> elements(static_cast<std::size_t>(count));
      const auto meeting = [&] {
        return [&all = meetings.emplace_back(count)](int) { return all.attend(), 0; };
      };
      parallelFor(0, count, meeting());
      parallelForEach(elements, meeting());
      std::ignore = parallelReduce(elements, 0, std::plus(), meeting());
      std::ignore = parallelFindFirst(elements, meeting());
      std::ignore = parallelSearch(
          elements, [attend = meeting()](int) { return attend(0), std::optional<int>(); });
    });
  }
}

BOOST_AUTO_TEST_CASE(a_slow_element_does_not_hold_up_the_rest_of_a_long_loop) {
  onWorkers(2, [] {
    constexpr int size = 10'000;
    std::atomic<int> done = 0;
    parallelFor(0, size, [&](int index) {
      waitUntil([&] { return index > 0 || done == size - 1; });
      ++done;
    });
  });
}

BOOST_AUTO_TEST_CASE(a_slow_element_after_quick_ones_holds_up_at_most_half_of_a_workers_share) {
  constexpr int size = 4096;
  constexpr int slow = 1100;  // Early in its block, however long that is.
  for (const int workers : {2, 8}) {
    onWorkers(workers, [workers] {
      const int halfShare = size / (2 * workers);
      for (int round = 0; round < 20; ++round) {
        std::atomic<int> beyond = 0;
        parallelFor(0, size, [&](int index) {
          if (index == slow) {
            waitUntil([&] { return beyond == size - slow - halfShare; });
          } else if (index >= slow + halfShare) {
            ++beyond;
          }
        });
      }
    });
  }
}

BOOST_AUTO_TEST_CASE(a_block_is_half_of_a_share_within_bounds_for_any_number_of_threads) {
  using detail::Pace;
  BOOST_TEST(Pace::longestBlock(3, 2) == 1U);
  BOOST_TEST(Pace::longestBlock(1'000, 2) == 250U);
  BOOST_TEST(Pace::longestBlock(1'000, 64) == 125U);
  BOOST_TEST(Pace::longestBlock(1'280'000, 64) == 10'000U);
  BOOST_TEST(Pace::longestBlock(100'000'000, 2) == 524'288U);
  BOOST_TEST(Pace::longestBlock(100'000, std::numeric_limits<std::size_t>::max() / 2 + 1) == 128U);
}

BOOST_AUTO_TEST_CASE(loops_nest) {
  everywhere([] {
    std::atomic<int> sum = 0;
    parallelFor(0, 40, [&](int row) { parallelFor(0, row, [&](int column) { sum += column; }); });
    BOOST_TEST(sum == 9880);
  });
}

BOOST_AUTO_TEST_CASE(for_each_gives_the_elements_themselves) {
  everywhere([] {
    for (const std::size_t size : {0U, 1U, 3000U}) {
      std::deque<std::unique_ptr<int>> boxes(size);
      parallelForEach(boxes, [](auto& box) { box = std::make_unique<int>(box ? 2 : 1); });
      BOOST_TEST(std::ranges::all_of(boxes, [](const auto& box) { return box && *box == 1; }));
    }
  });
}

BOOST_AUTO_TEST_CASE(a_range_may_be_an_array_a_temporary_or_hold_proxies) {
  std::atomic<int> sum = 0;
  const auto add = [&](int value) { sum += value; };
  const int array[] = {1, 2};  // NOLINT(modernize-avoid-c-arrays): the case under test.
  parallelForEach(array, add);
  parallelForEach(std::vector{10, 20}, add);
  parallelForEach(std::vector{true, false, true}, add);
  BOOST_TEST(sum == 35);
}

BOOST_AUTO_TEST_CASE(an_empty_callable_is_refused_even_for_an_empty_range) {
  const std::vector<int> none;
  const std::function<int(int)> empty;
  const std::function<int(int, int)> noCombine;
  const std::function<std::optional<int>(int)> noVisit;
  BOOST_CHECK_THROW(parallelFor(0, 0, empty), std::invalid_argument);
  BOOST_CHECK_THROW(parallelForEach(none, empty), std::invalid_argument);
  BOOST_CHECK_THROW(std::ignore = parallelReduce(none, 0, noCombine), std::invalid_argument);
  BOOST_CHECK_THROW(std::ignore = parallelReduce(none, 0, std::plus(), empty),
                    std::invalid_argument);
  BOOST_CHECK_THROW(std::ignore = parallelFindFirst(none, empty), std::invalid_argument);
  BOOST_CHECK_THROW(std::ignore = parallelSearch(none, noVisit), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
