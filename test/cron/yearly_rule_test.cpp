#include "cron/yearly_rule.hpp"

#include <chrono>
#include <stdexcept>
#include <string>

#include <boost/test/unit_test.hpp>

#include "support.hpp"

BOOST_AUTO_TEST_SUITE(cron_yearly_rule)

using rota::detail::cron::YearlyRule;

/// Checks that the offset, in minutes, changes at exactly that instant.
void checkChange(const char* text, const std::string& instant, int before, int after) {
  const YearlyRule rule(text);
  const auto change = cron_test::at(instant);
  BOOST_TEST_CONTEXT(text << " at " << instant) {
    BOOST_TEST(rule.seasonAt(change - std::chrono::seconds(1)).offset.count() == 60 * before);
    BOOST_TEST(rule.seasonAt(change).offset.count() == 60 * after);
    BOOST_CHECK(rule.seasonAt(change).since == change);
  }
}

BOOST_AUTO_TEST_CASE(each_form_of_date_time_and_offset_is_understood) {
  checkChange("EST5EDT,M3.2.0,M11.1.0", "2024-03-10T07:00:00Z", -300, -240);
  checkChange("<-02>2<-01>,M3.5.0/-1,M10.5.0/0", "2024-03-31T01:00:00Z", -120, -60);
  checkChange("<+1030>-10:30<+11>-11,M10.1.0,M4.1.0", "2024-04-06T15:00:00Z", 660, 630);
  checkChange("IST-1GMT0,M10.5.0,M3.5.0/1", "2024-10-27T01:00:00Z", 60, 0);
  checkChange("EET-2EEST,M3.4.4/50,M10.4.4/50", "2024-03-30T00:00:00Z", 120, 180);
  checkChange("AAA0BBB,J60,J300", "2024-03-01T02:00:00Z", 0, 60);
  checkChange("AAA0BBB,59,300", "2024-02-29T02:00:00Z", 0, 60);
}

BOOST_AUTO_TEST_CASE(daylight_saving_may_last_all_year) {
  checkChange("EST5EDT,0/0,J365/25", "2025-01-01T05:00:00Z", -240, -240);
}

BOOST_AUTO_TEST_CASE(a_malformed_rule_is_refused) {
  for (const char* text : {"", "EST5", "EST5EDT,M3.2.0", "EST5EDT,M13.2.0,M11.1.0",
                           "<-02,M3.2.0,M11.1.0", "EST5EDT,J0,J9", "EST5EDT,M3.2.0,M11.1.0x"}) {
    BOOST_CHECK_THROW(YearlyRule{text}, std::invalid_argument);
  }
}

BOOST_AUTO_TEST_SUITE_END()
