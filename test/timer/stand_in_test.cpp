#include <boost/smart_ptr/make_shared_object.hpp>

#include <atomic>
#include <future>
#include <thread>

#include "core/spin.hpp"
#include "timer/stand_in.hpp"
#include "timer/support.hpp"

BOOST_AUTO_TEST_SUITE(stand_in)

using namespace timer_test;
using rota::detail::TimerThread;
using std::chrono::steady_clock;

boost::test_tools::assertion_result hasSeveralCpus(boost::unit_test::test_unit_id /*test*/) {
  return rota::detail::spinningCanPay();
}

struct Calling final : rota::detail::Timer {
  Calling(rota::TimePoint at, Action call) : Timer(at), action(std::move(call)) {}
  void fire() noexcept override { action(); }
  Action action;
};

/// A timer thread on the real clock, and a thread that can stand in for it.
struct Timers {
  ~Timers() {
    callAway();
    gate.open();
    timers->stop();
    timers->join();
  }

  void add(std::chrono::milliseconds delay, const Action& action) const {
    timers->add(boost::make_shared<Calling>(steady_clock::now() + delay, action));
  }

  /// Returns once the stand-in is asleep.
  void standIn() {
    activity.enter();
    hasChore = std::async(std::launch::async, [this] { return role.await(parker, away); });
    activity.awaitQuiet();
  }

  void callAway() {
    away = true;
    parker.unpark();
  }

  [[nodiscard]] bool returnsWithin(std::chrono::seconds time) const {
    return hasChore.wait_for(time) == std::future_status::ready;
  }

  Gate gate;
  Log<char> fired;
  std::shared_ptr<TimerThread> timers = std::make_shared<TimerThread>(rota::Clock::real(), "test");
  rota::detail::StandIn role{*timers};
  rota::detail::Activity activity;
  rota::detail::Parker parker{&activity};
  std::atomic<bool> away = false;
  std::future<bool> hasChore;
};

BOOST_FIXTURE_TEST_CASE(there_is_one_and_it_sleeps_until_it_is_called_away, Timers,
                        *boost::unit_test::precondition(hasSeveralCpus)) {
  add(1h, nothing);
  standIn();
  rota::detail::Parker second;
  BOOST_TEST(!role.await(second, away));
  BOOST_TEST(!returnsWithin(0s));
  callAway();
  BOOST_TEST_REQUIRE(returnsWithin(patience));
  BOOST_TEST(!hasChore.get());
}

BOOST_FIXTURE_TEST_CASE(it_hears_of_a_timer_that_is_earlier_than_its_alarm, Timers,
                        *boost::unit_test::precondition(hasSeveralCpus)) {
  add(1h, nothing);
  standIn();
  // The timer thread may beat it to any one timer.
  BOOST_TEST_REQUIRE(eventually([&] {
    if (timers->size() == 1) {
      add(2ms, nothing);
    }
    return returnsWithin(0s);
  }));
  BOOST_TEST(hasChore.get());
}

BOOST_FIXTURE_TEST_CASE(it_fires_nothing_early_or_while_the_timer_thread_fires, Timers) {
  add(1h, [this] { fired.add('z'); });
  timers->fireIfDue();
  add(0s, gate.task());
  BOOST_TEST_REQUIRE(gate.awaitArrivals(1));
  add(0s, [this] { fired.add('b'); });
  timers->fireIfDue();
  BOOST_TEST(fired.size() == 0U);
  gate.open();
  BOOST_TEST_REQUIRE(timers->awaitCaughtUp(steady_clock::now() + patience).has_value());
  BOOST_TEST(fired.entries() == std::vector{'b'});
}

BOOST_FIXTURE_TEST_CASE(the_timer_thread_waits_for_it_and_then_goes_on_unasked, Timers) {
  std::jthread worker([this] {
    // The timer thread may beat it to any one timer.
    for (bool won = false; !won;) {
      add(1ms, [this, &won] {
        if (!timers->isThisThread()) {
          won = true;
          gate.pass();
        }
      });
      while (timers->size() > 0) {
        timers->fireIfDue();
      }
    }
  });
  BOOST_TEST(gate.awaitArrivals(1));
  add(0s, [this] { fired.add('b'); });
  BOOST_TEST(!timers->awaitCaughtUp(steady_clock::now() + 20ms).has_value());
  BOOST_TEST(fired.size() == 0U);
  gate.open();
  BOOST_TEST(eventually([&] { return fired.size() == 1; }));
}

BOOST_AUTO_TEST_SUITE_END()
