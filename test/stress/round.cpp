#include "stress/round.hpp"

#include <rota/future/detail/state_memory.hpp>

#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <boost/test/unit_test.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <future>
#include <iostream>
#include <sstream>
#include <stdexcept>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "core/chaos.hpp"
#include "service/pool_core.hpp"
#include "service/scheduler.hpp"
#include "support/waiting.hpp"

namespace rota::stress {
namespace {

constexpr double defaultSeconds = 11;
// However slow the machine, enough to meet each kind of queue and each rejection policy twice.
constexpr std::uint32_t fewestRounds = 14;
// Well above what the allocator keeps for its threads, and well below a soak's worth of any leak.
constexpr std::size_t mostHeapGrowth = std::size_t{4} << 20;

template <class Number>
Number setting(const char* name, Number otherwise) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  if (text != nullptr &&
      (*text == '-' || !boost::conversion::try_lexical_convert(text, otherwise))) {
    throw std::invalid_argument(std::string(name) + " (" + text + ") must be a number, 0 or more");
  }
  return otherwise;
}

/// Blind under a sanitizer, which has a heap of its own and its own check for leaks.
std::size_t heapInUse() {
#ifdef __GLIBC__
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
#else
  return 0;
#endif
}

/// Ends the process unless it is destroyed in time. A hung thread cannot be unwound.
class Watchdog {
 public:
  explicit Watchdog(const Round& round)
      : thread_([&round, over = over_.get_future()] {
          if (over.wait_for(test::patience) == std::future_status::timeout) {
            bark(round);
          }
        }) {}

  ~Watchdog() { over_.set_value(); }

 private:
  [[noreturn]] static void bark(const Round& round) {
    std::cerr << boost::unit_test::framework::current_test_case().full_name() << " hung in "
              << round.summary() << std::flush;
    alarm(5);
    std::cerr << round.poolState() << std::flush;
    std::_Exit(EXIT_FAILURE);
  }

  std::promise<void> over_;
  std::jthread thread_;
};

void playOne(Round& round, void (*play)(Round&)) {
  constexpr std::array<std::uint32_t, 5> rarities{0, 3, 8, 32, 256};
  detail::setChaos(round.seed(), rarities.at(static_cast<std::size_t>(round.dice().between(0, 4))));
  const Watchdog watchdog(round);
  play(round);
  while (!round.poolIsFreed()) {
    std::this_thread::yield();
  }
}

}  // namespace

void Round::inParallel(int threads, const std::function<void(int, Dice&)>& body) {
  std::vector<std::jthread> crowd;
  crowd.reserve(static_cast<std::size_t>(threads));
  for (int index = 0; index < threads; ++index) {
    crowd.emplace_back([this, &body, index, dice = dice_.split()]() mutable {
      try {
        body(index, dice);
      } catch (const std::exception& error) {
        expect(false, std::string("no call throws this: ") + error.what());
      }
    });
  }
}

void Round::expect(bool kept, std::string_view promise) {
  if (!kept) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::find(broken_, promise) == broken_.end()) {
      broken_.emplace_back(promise);
    }
  }
}

void Round::note(std::string_view text) {
  const std::lock_guard lock(mutex_);
  notes_.append("  ").append(text).append("\n");
}

void Round::watch(Executor& pool) {
  const std::lock_guard lock(mutex_);
  pool_ = detail::coreOf(pool);
}

bool Round::poolIsFreed() const {
  const std::lock_guard lock(mutex_);
  return pool_.expired();
}

bool Round::failed() const {
  const std::lock_guard lock(mutex_);
  return !broken_.empty();
}

std::string Round::summary() const {
  const std::lock_guard lock(mutex_);
  std::string text = "the round with ROTA_STRESS_SEED=" + std::to_string(seed_) + "\n" + notes_;
  for (const std::string& promise : broken_) {
    text += "  broken: " + promise + "\n";
  }
  return text;
}

std::string Round::poolState() const {
  std::unique_lock lock(mutex_);
  const auto core = std::static_pointer_cast<detail::ServiceCore>(pool_.lock());
  lock.unlock();
  if (!core) {
    return "  the pool is gone\n";
  }
  auto* const plain = dynamic_cast<detail::PoolCore*>(core.get());
  detail::Pool* const pool =
      plain != nullptr ? &plain->pool() : &static_cast<detail::Scheduler&>(*core).pool();
  const PoolStats stats = pool->stats();
  std::ostringstream text;
  text << std::boolalpha << "  shut down " << core->isShutdown() << ", terminated "
       << core->isTerminated() << ", paused " << pool->lifeCycle().isPaused() << ", core "
       << pool->limits().core << ", maximum " << pool->limits().maximum << ", references "
       << core.use_count() - 1 << "\n  threads " << stats.threads << ", active " << stats.active
       << ", queued " << stats.queued << ", delayed " << stats.delayed << ", completed "
       << stats.completed << ", rejected " << stats.rejected << ", discarded " << stats.discarded
       << '\n';
  for (const WorkerInfo& worker : pool->workers()) {
    text << "  " << worker.name << (worker.busy ? " is busy\n" : " is idle\n");
  }
  return text.str();
}

void playRounds(int percent, void (*play)(Round&)) {
  static const auto firstSeed = setting<std::uint32_t>("ROTA_STRESS_SEED", std::random_device()());
  const std::chrono::duration<double> share(setting("ROTA_STRESS_SECONDS", defaultSeconds) *
                                            percent / 100);
  const auto end = std::chrono::steady_clock::now() + share;
  // The slabs keep their last page for good, and the portable fallback has that from the heap.
  detail::returnSlabBlock(detail::takeSlabBlock(detail::largestSlabBlock),
                          detail::largestSlabBlock);
  const std::size_t heapAtStart = heapInUse();
  std::uint32_t played = 0;
  for (; played < fewestRounds || std::chrono::steady_clock::now() < end; ++played) {
    Round round(firstSeed + played);
    playOne(round, play);
    round.expect(heapInUse() <= heapAtStart + mostHeapGrowth, "memory stays bounded");
    BOOST_REQUIRE_MESSAGE(!round.failed(), round.summary());
  }
  BOOST_TEST_MESSAGE(boost::unit_test::framework::current_test_case().full_name()
                     << ": " << played << " rounds from seed " << firstSeed << "; heap "
                     << heapAtStart / 1024 << " to " << heapInUse() / 1024 << " KiB");
}

}  // namespace rota::stress
