#include "timer/timer_heap.hpp"

#include <boost/smart_ptr/make_shared_object.hpp>
#include <boost/test/unit_test.hpp>

#include <iterator>
#include <map>
#include <random>
#include <utility>

BOOST_AUTO_TEST_SUITE(timer_heap)

using rota::detail::TimerHeap;
using rota::detail::TimerPtr;

struct Inert final : rota::detail::Timer {
  explicit Inert(std::chrono::nanoseconds at) : Timer(rota::TimePoint(at)) {}
  void fire() noexcept override {}
};

BOOST_AUTO_TEST_CASE(agrees_with_a_sorted_reference_through_random_changes) {
  // Few distinct deadlines make many ties, and many make none.
  for (const unsigned spread : {1U, 8U, 1'000'000U}) {
    std::minstd_rand random(spread);
    TimerHeap heap;
    std::map<std::pair<std::chrono::nanoseconds, std::uint64_t>, TimerPtr> sorted;
    for (std::uint64_t step = 0; step < 4'000 || !sorted.empty(); ++step) {
      if (step < 4'000 && (sorted.empty() || random() % 5 < 3)) {
        const std::chrono::nanoseconds at(random() % spread);
        TimerPtr timer = boost::make_shared<Inert>(at);
        sorted[{at, step}] = timer;
        random() % 2 == 0 ? heap.insert(timer, step) : heap.insertUnsorted(timer, step);
      } else {
        const auto leaving = std::next(
            sorted.begin(), random() % 2 == 0 ? 0 : static_cast<long>(random() % sorted.size()));
        BOOST_REQUIRE(heap.remove(*leaving->second) == leaving->second);
        BOOST_REQUIRE(leaving->second.unique());
        sorted.erase(leaving);
      }
      BOOST_REQUIRE(heap.entries().size() == sorted.size());
      heap.sort(random() % 16 == 0 ? random() % 8 : 0);
      BOOST_REQUIRE(sorted.empty() ? heap.first() == nullptr
                                   : heap.unsortedFrom() <= sorted.begin()->first.first ||
                                         heap.first()->timer == sorted.begin()->second);
      if (step % 64 == 0 && !sorted.empty()) {
        heap.sort(sorted.size());
        BOOST_REQUIRE(heap.unsortedFrom() == std::chrono::nanoseconds::max());
        BOOST_REQUIRE(heap.first()->timer == sorted.begin()->second);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(removing_an_absent_timer_changes_nothing) {
  TimerHeap heap;
  const TimerPtr leaver = boost::make_shared<Inert>(std::chrono::nanoseconds(1));
  const TimerPtr stayer = boost::make_shared<Inert>(std::chrono::nanoseconds(2));
  BOOST_CHECK(!heap.remove(*leaver));
  for (TimerPtr timer : {leaver, stayer}) {
    heap.insert(timer, 0);
  }
  BOOST_CHECK(heap.remove(*leaver) == leaver);
  BOOST_CHECK(!heap.remove(*leaver));
  BOOST_CHECK(heap.first()->timer == stayer);
}

BOOST_AUTO_TEST_SUITE_END()
