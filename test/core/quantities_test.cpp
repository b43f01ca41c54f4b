#include <rota/core/duration.hpp>

#include <rota/core/size.hpp>

#include <boost/test/unit_test.hpp>

#include <cstdint>
#include <limits>
#include <string>

BOOST_AUTO_TEST_SUITE(quantities)

using namespace rota;
using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();

std::int64_t nanos(Duration duration) {
  return duration.nanoseconds().count();
}

BOOST_AUTO_TEST_CASE(a_duration_that_fits_is_exact) {
  BOOST_TEST(nanos(-3ms) == -3'000'000);
  BOOST_TEST(nanos(Seconds(1.5)) == 1'500'000'000);
  BOOST_TEST(nanos(std::chrono::duration<std::uint8_t>(255)) == 255'000'000'000);
  BOOST_TEST(nanos(std::chrono::nanoseconds(most - 1)) == most - 1);
  BOOST_TEST(nanos(9'223'372'036s) == 9'223'372'036'000'000'000);
}

BOOST_AUTO_TEST_CASE(a_duration_rounds_up_so_that_nothing_fires_early) {
  BOOST_TEST(nanos(std::chrono::duration<int, std::pico>(1)) == 1);
  BOOST_TEST(nanos(std::chrono::duration<int, std::pico>(-1'500)) == -1);
  BOOST_TEST(nanos(std::chrono::duration<int, std::ratio<1, 3>>(1)) == 333'333'334);
}

BOOST_AUTO_TEST_CASE(a_duration_saturates) {
  BOOST_TEST(nanos(9'223'372'037s) == most);
  BOOST_TEST(nanos(std::chrono::hours::max()) == most);
  BOOST_TEST(nanos(std::chrono::hours::min()) == least);
  BOOST_TEST(nanos(std::chrono::duration<std::uint64_t, std::nano>::max()) == most);
  BOOST_TEST(nanos(Seconds(std::numeric_limits<double>::infinity())) == most);
  BOOST_TEST(nanos(Seconds(-1e300)) == least);
}

BOOST_AUTO_TEST_CASE(a_duration_must_be_a_number) {
  BOOST_CHECK_THROW(nanos(Seconds(std::numeric_limits<double>::quiet_NaN())),
                    std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(deadlines_saturate) {
  BOOST_CHECK(detail::after(TimePoint(1s), std::chrono::hours::max()) == detail::never);
  BOOST_CHECK(detail::after(TimePoint(-1s), std::chrono::hours::min()) == TimePoint::min());
  BOOST_TEST(detail::between(TimePoint(-1s), detail::never).count() == most);
  BOOST_TEST(detail::between(TimePoint(3ns), TimePoint(1ns)).count() == -2);
}

static_assert(!std::is_constructible_v<Size, bool> && !std::is_constructible_v<Size, double>);

BOOST_AUTO_TEST_CASE(a_size_takes_any_integer) {
  BOOST_TEST(Size(std::int8_t{7}).atLeast(7, "n") == 7U);
  BOOST_TEST(Size(0LL).atLeast(0, "n") == 0U);
  BOOST_TEST(Size(SIZE_MAX).atLeast(1, "n") == SIZE_MAX);
  BOOST_CHECK(Size(-1) != Size(UINT64_MAX));
}

BOOST_AUTO_TEST_CASE(a_size_below_its_minimum_is_refused_by_name) {
  const auto complaint = [](Size size) {
    try {
      return std::to_string(size.atLeast(1, "n"));
    } catch (const std::invalid_argument& error) {
      return std::string(error.what());
    }
  };
  BOOST_TEST(complaint(0U) == "n (0) must be at least 1");
  BOOST_TEST(complaint(std::int8_t{-1}) == "n (-1) must be at least 1");
  BOOST_TEST(complaint(least) == "n (-9223372036854775808) must be at least 1");
}

BOOST_AUTO_TEST_SUITE_END()
