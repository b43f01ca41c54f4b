#include <rota/fork/algorithms.hpp>

#include <boost/test/unit_test.hpp>

#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <numeric>
#include <optional>
#include <vector>

#include "fork/support.hpp"

BOOST_FIXTURE_TEST_SUITE(searches, rota::test::Patient)

using namespace rota;
using namespace rota::test;

using Hit = std::optional<int>;

std::vector<int> upTo(int size) {
  std::vector<int> numbers(static_cast<std::size_t>(size));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

int findBelow(int size, const std::function<bool(int)>& predicate) {
  const std::vector<int> numbers = upTo(size);
  return static_cast<int>(parallelFindFirst(numbers, predicate) - numbers.begin());
}

Hit searchBelow(int size, const std::function<Hit(int)>& visit) {
  return parallelSearch(upTo(size), visit);
}

BOOST_AUTO_TEST_CASE(find_first_gives_the_lowest_position_or_the_end) {
  everywhere([] {
    for (const int size : {0, 1, 2, 5000}) {
      for (const int first : {0, 1, size / 2, size - 1, size}) {
        BOOST_TEST(findBelow(size, [&](int n) { return n >= first; }) ==
                   std::clamp(first, 0, size));
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(find_first_finds_a_lone_match_at_any_place_in_a_block) {
  const std::vector<int> contiguous = upTo(300);
  const std::deque<int> scattered(contiguous.begin(), contiguous.end());
  for (int wanted = 0; wanted <= 300; ++wanted) {
    const auto matches = [wanted](int n) { return n == wanted; };
    BOOST_TEST((parallelFindFirst(contiguous, matches) - contiguous.begin()) == wanted);
    BOOST_TEST((parallelFindFirst(scattered, matches) - scattered.begin()) == wanted);
  }
}

BOOST_AUTO_TEST_CASE(find_first_gives_no_iterator_into_a_temporary) {
  const auto found = parallelFindFirst(upTo(1), std::logical_not());
  static_assert(std::is_same_v<decltype(found), const std::ranges::dangling>);
  std::vector<int> numbers = upTo(3);
  *parallelFindFirst(numbers, std::logical_not()) = 7;
  BOOST_TEST(numbers[0] == 7);
}

/// Tries three elements, of which the second is decided before the first.
int findWithSecondFirst(const std::function<bool()>& first, const std::function<bool()>& second) {
  int result = -1;
  onWorkers(2, [&] {
    std::atomic<bool> decided = false;
    result = findBelow(3, [&](int n) {
      if (n == 1) {
        const auto atEnd = onDestruction([&] { decided = true; });
        return second();
      }
      waitFor(decided);
      return n == 0 && first();
    });
  });
  return result;
}

bool yes() {
  return true;
}

bool no() {
  return false;
}

BOOST_AUTO_TEST_CASE(a_lower_match_wins_though_it_is_found_later) {
  BOOST_TEST(findWithSecondFirst(yes, yes) == 0);
  BOOST_TEST(findWithSecondFirst(no, yes) == 1);
}

BOOST_AUTO_TEST_CASE(find_first_ignores_exceptions_beyond_its_hit) {
  BOOST_TEST(findWithSecondFirst(yes, Failing{1}) == 0);
  everywhere([] {
    BOOST_TEST(findBelow(5000, [](int n) { return n > 3000 ? throw Fault(n) : n == 3000; }) ==
               3000);
  });
}

BOOST_AUTO_TEST_CASE(find_first_throws_the_lowest_exception_before_its_hit) {
  BOOST_TEST(outcomeOf([] { findWithSecondFirst(Failing{0}, yes); }) == 0);
  BOOST_TEST(outcomeOf([] { findWithSecondFirst(Failing{0}, Failing{1}); }) == 0);
  BOOST_TEST(outcomeOf([] { findWithSecondFirst(no, Failing{1}); }) == 1);
}

BOOST_AUTO_TEST_CASE(find_first_stops_the_tries_beyond_its_hit_and_none_before) {
  onWorkers(3, [] {
    Meeting all(3);
    std::atomic<bool> found = false;
    bool stoppedBefore = true;
    const auto predicate = [&](int n) {
      all.attend();
      if (n == 0) {
        waitFor(found);
        stoppedBefore = this_task::stopRequested();
      } else if (n == 1) {
        found = true;
      } else {
        waitForInterrupt();
      }
      return n == 1;
    };
    BOOST_TEST(findBelow(3, predicate) == 1);
    BOOST_TEST(!stoppedBefore);
    BOOST_TEST(!boost::this_thread::interruption_requested());
  });
}

BOOST_AUTO_TEST_CASE(a_search_gives_any_one_hit_or_else_visits_everything) {
  everywhere([] {
    for (const int size : {0, 1, 5000}) {
      std::atomic<int> visits = 0;
      BOOST_TEST(!searchBelow(size, [&](int) { return ++visits, Hit(); }));
      BOOST_TEST(visits == size);
    }
    const Hit hit = searchBelow(5000, [](int n) { return n % 1000 == 999 ? Hit(n) : Hit(); });
    BOOST_TEST(hit.value_or(0) % 1000 == 999);
  });
}

BOOST_AUTO_TEST_CASE(a_hit_may_be_move_only) {
  const auto hit =
      parallelSearch(std::array{7}, [](int n) { return std::optional(std::make_unique<int>(n)); });
  BOOST_TEST((hit && **hit == 7));
}

BOOST_AUTO_TEST_CASE(a_hit_skips_the_visits_that_have_not_started) {
  onWorkers(1, [] {
    int visits = 0;
    BOOST_TEST((searchBelow(5000, [&](int n) { return ++visits, n == 2500 ? n : Hit(); }) == 2500));
    BOOST_TEST(visits == 2501);
  });
}

BOOST_AUTO_TEST_CASE(a_hit_tells_a_long_leaf_to_stop_and_what_that_then_gives_is_ignored) {
  const std::vector<std::function<Hit()>> endings{[] { return Hit(); }, [] { return Hit(-1); },
                                                  Failing{1}};
  onWorkers(2, [&] {
    for (const auto& ending : endings) {
      for (const int winner : {0, 1}) {
        Meeting both(2);
        const auto visit = [&](int n) {
          both.attend();
          return n == winner ? Hit(n) : (waitForStop(), ending());
        };
        BOOST_TEST((searchBelow(2, visit) == winner));
        BOOST_TEST(!this_task::stopRequested());
        BOOST_TEST(!boost::this_thread::interruption_requested());
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(a_hit_stops_all_beneath_its_siblings_and_swallows_their_cancelled) {
  onWorkers(3, [] {
    Meeting all(3);
    int inner = returned;
    const auto block = [&](int) { return all.attend(), waitForInterrupt(), Hit(); };
    const auto visit = [&](int n) {
      if (n == 0) {
        return all.attend(), Hit(7);
      }
      inner = outcomeOf([&] { searchBelow(2, block); });
      return searchBelow(2, block);
    };
    BOOST_TEST((searchBelow(2, visit) == 7));
    BOOST_TEST(inner == cancelled);
  });
}

BOOST_AUTO_TEST_CASE(a_hit_stops_nothing_else) {
  onWorkers(3, [] {
    Meeting all(3);
    std::atomic<bool> found = false;
    std::atomic<int> stops = 0;
    const auto inner = [&](int n) {
      return all.attend(), n == 1 ? Hit(1) : (waitForStop(), Hit());
    };
    const auto outer = [&](int n) {
      if (n == 0) {
        found = searchBelow(2, inner) == 1;
      } else if (n == 1) {
        all.attend();
        waitFor(found);
      }
      stops += this_task::stopRequested() || boost::this_thread::interruption_requested() ? 1 : 0;
      return Hit();
    };
    BOOST_TEST(!searchBelow(2, outer));
    BOOST_TEST(stops == 0);
  });
}

BOOST_AUTO_TEST_CASE(an_exception_before_any_hit_is_rethrown_even_if_it_is_cancelled) {
  everywhere([] {
    BOOST_TEST(outcomeOf([] {
                 searchBelow(9, [](int n) { return n == 5 ? throw Fault(n) : Hit(); });
               }) == 5);
    BOOST_TEST(outcomeOf([] { searchBelow(1, [](int) -> Hit { throw Cancelled(); }); }) ==
               cancelled);
  });
}

/// The leaves of a ternary tree are numbered in order.
Hit searchTree(int node, int levels, int wanted) {
  if (levels == 0) {
    return node == wanted ? Hit(node) : Hit();
  }
  return searchBelow(3,
                     [=](int child) { return searchTree(3 * node + child, levels - 1, wanted); });
}

BOOST_AUTO_TEST_CASE(searches_nest_to_search_a_tree) {
  everywhere([] {
    for (const int wanted : {0, 400, 728}) {
      BOOST_TEST((searchTree(0, 6, wanted) == wanted));
    }
    BOOST_TEST(!searchTree(0, 6, 729));
  });
}

BOOST_AUTO_TEST_SUITE_END()
