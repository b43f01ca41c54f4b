#include "queue/courtesy.hpp"

#include <boost/test/unit_test.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/spin.hpp"

BOOST_AUTO_TEST_SUITE(courtesy)

using namespace rota::detail;
using namespace std::chrono_literals;

/// By default the calls are all of the thread's time, and it has rivals.
struct Conditions {
  std::uint64_t rivalCallsPerLook = 100;
  bool callsCount = true;
  std::size_t places = 1;
  std::chrono::nanoseconds betweenCalls = 0ns;
};

/// How often it looks at the traffic, which it does once for each sample and as it gives way.
int looksUnder(const Conditions& conditions) {
  constexpr int calls = 160;
  static std::chrono::steady_clock::time_point time;
  Courtesy courtesy([]() noexcept { return time; });
  int looks = 0;
  int used = 0;
  std::uint64_t traffic = 0;
  const std::vector<char> queues(conditions.places);
  const auto look = [&] {
    ++looks;
    return traffic += conditions.rivalCallsPerLook;
  };
  for (int call = 0; call < calls; ++call) {
    courtesy.call({&queues[static_cast<std::size_t>(call) % conditions.places], look}, [&] {
      time += 100ns;
      ++used;
      ++traffic;
      return conditions.callsCount;
    });
    time += conditions.betweenCalls;
  }
  BOOST_TEST(used == calls);
  return looks;
}

BOOST_AUTO_TEST_CASE(a_thread_gives_way_only_to_rivals_and_goes_on_though_they_never_stop) {
  const int samples = looksUnder({.rivalCallsPerLook = 0});
  BOOST_TEST(looksUnder({.callsCount = false}) == samples);
  BOOST_TEST(looksUnder({.places = 3}) == samples);
  BOOST_TEST((looksUnder({}) > samples) == spinningCanPay());
}

BOOST_AUTO_TEST_CASE(a_thread_gives_way_only_if_the_calls_are_most_of_its_time) {
  const int samples = looksUnder({.rivalCallsPerLook = 0});
  BOOST_TEST(looksUnder({.betweenCalls = 110ns}) == samples);
  BOOST_TEST((looksUnder({.betweenCalls = 90ns}) > samples) == spinningCanPay());
}

BOOST_AUTO_TEST_SUITE_END()
