// Replays test/data/jdk-traces.txt, or the file that ROTA_JDK_TRACES names. A scenario is a header,
// then lines of "STEP => RESULT STATE", where STATE is what the JDK's pool settled to.

#include <rota/service/thread_pool_executor.hpp>

#include <boost/test/unit_test.hpp>

#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>

#include "pool/trace_player.hpp"

BOOST_AUTO_TEST_SUITE(jdk_traces)

using namespace rota;
using test::TracePlayer;

// It never sleeps, so the next step comes the instant that the state looks right. A pool that shows
// a state before it is ready to act on it fails here.
std::string settle(TracePlayer& player, const std::string& expected) {
  const auto deadline = std::chrono::steady_clock::now() + test::patience;
  std::string seen = player.state();
  while (seen != expected && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
    seen = player.state();
  }
  return seen;
}

void replay(TracePlayer::QueueKind kind) {
  const char* const named = std::getenv("ROTA_JDK_TRACES");  // NOLINT(concurrency-mt-unsafe)
  const std::string path = named != nullptr ? named : ROTA_TEST_DATA "/jdk-traces.txt";
  std::ifstream file(path);
  std::optional<TracePlayer> player;
  int scenarios = 0;
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (line.starts_with("pool ")) {
      player.emplace(line, kind);
      ++scenarios;
    } else if (!line.empty()) {
      const std::string step = line.substr(0, line.find(" => "));
      BOOST_TEST_CONTEXT(path << ':' << number) {
        std::string played = step + " => " + player.value().play(step);
        played += ' ' + settle(*player, line.substr(line.find("state=")));
        BOOST_REQUIRE_EQUAL(played, line);
      }
    }
  }
  BOOST_TEST(scenarios > 0, "no scenario in " << path);
  BOOST_TEST_MESSAGE(scenarios << " scenarios matched");
}

BOOST_AUTO_TEST_CASE(the_segmented_queue_matches_the_jdk_step_by_step) {
  replay(WorkQueue::segmented);
}

BOOST_AUTO_TEST_CASE(the_lock_free_queue_matches_the_jdk_step_by_step) {
  replay(WorkQueue::lockFree);
}

BOOST_AUTO_TEST_CASE(the_locked_queue_matches_the_jdk_step_by_step) {
  replay(WorkQueue::locked);
}

BOOST_AUTO_TEST_SUITE_END()
