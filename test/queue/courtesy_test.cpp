#include "queue/courtesy.hpp"

#include <boost/test/unit_test.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/spin.hpp"

BOOST_AUTO_TEST_SUITE(courtesy)

using namespace rota::detail;

/// Makes calls that are all its time, and returns how often it looked at the traffic.
int looksAmong(std::uint64_t rivalCallsPerLook, bool callsCount, std::size_t places = 1) {
  constexpr int calls = 4'096;
  Courtesy courtesy;
  int looks = 0;
  int used = 0;
  std::uint64_t traffic = 0;
  const std::vector<char> queues(places);
  const auto look = [&] {
    ++looks;
    return traffic += rivalCallsPerLook;
  };
  for (int call = 0; call < calls; ++call) {
    courtesy.call({&queues[static_cast<std::size_t>(call) % places], look}, [&] {
      relax(256);
      ++used;
      ++traffic;
      return callsCount;
    });
  }
  BOOST_TEST(used == calls);
  return looks;
}

BOOST_AUTO_TEST_CASE(a_thread_gives_way_only_to_rivals_and_goes_on_though_they_never_stop) {
  const int samples = looksAmong(0, true);
  BOOST_TEST(looksAmong(100, false) == samples);
  BOOST_TEST(looksAmong(100, true, 3) == samples);
  BOOST_TEST((looksAmong(100, true) > samples) == spinningCanPay());
}

BOOST_AUTO_TEST_SUITE_END()
