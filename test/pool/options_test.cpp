#include <rota/pool/thread_pool_options.hpp>

#include <rota/core/processors.hpp>
#include <rota/service/executors.hpp>

#include <stdexcept>

#include "pool/support.hpp"

BOOST_AUTO_TEST_SUITE(options)

using namespace rota;
using namespace rota::test;
using namespace std::chrono_literals;

std::string complaintOf(const std::function<void()>& call) {
  try {
    call();
    return "none";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

template <class Pool = ThreadPoolExecutor>
std::string complaintAbout(const ThreadPoolOptions& given) {
  return complaintOf([&given] { const Pool pool(given); });
}

BOOST_AUTO_TEST_CASE(the_sizes_default_from_each_other_and_the_processors) {
  BOOST_TEST(ThreadPoolExecutor().getCorePoolSize() == availableProcessors());
  BOOST_TEST(ThreadPoolExecutor().getMaximumPoolSize() == availableProcessors());
  BOOST_TEST(ThreadPoolExecutor({.maximumPoolSize = 1}).getCorePoolSize() == 1U);
  BOOST_TEST(ThreadPoolExecutor({.corePoolSize = 0}).getMaximumPoolSize() == 1U);
  BOOST_TEST(ThreadPoolExecutor().getQueue().capacity() == WorkQueue::unbounded);
}

BOOST_AUTO_TEST_CASE(a_bad_option_names_the_value_and_the_rule) {
  BOOST_TEST(complaintAbout({.corePoolSize = -1}) == "corePoolSize (-1) must be at least 0");
  BOOST_TEST(complaintAbout({.maximumPoolSize = 0}) == "maximumPoolSize (0) must be at least 1");
  BOOST_TEST(complaintAbout({.corePoolSize = 8, .maximumPoolSize = 4}) ==
             "corePoolSize (8) exceeds maximumPoolSize (4)");
  BOOST_TEST(complaintAbout({.keepAlive = -1s}) == "keepAlive (-1000 ms) must not be negative");
  BOOST_TEST(complaintAbout({.keepAlive = 0s, .allowCoreThreadTimeOut = true}) ==
             "keepAlive (0 ms) must be positive under allowCoreThreadTimeOut");
  BOOST_TEST(complaintAbout<SingleThreadExecutor>({.corePoolSize = 2}) ==
             "corePoolSize (2) must be 1 for a SingleThreadExecutor");
  BOOST_TEST(complaintAbout<SingleThreadExecutor>({.queue = WorkQueue::priority()}) ==
             "queue (priority) must keep order for a SingleThreadExecutor");
}

BOOST_AUTO_TEST_CASE(a_bad_part_of_an_option_is_refused_where_it_is_made) {
  BOOST_TEST(complaintOf([] { WorkQueue::lockFree(0); }) ==
             "queue capacity (0) must be at least 1");
  BOOST_TEST(complaintOf([] { RejectionPolicy::block(-1ns); }) ==
             "block timeout (-1 ns) must not be negative");
  BOOST_TEST(complaintOf([] { const RejectionPolicy policy{RejectionPolicy::Handler()}; }) ==
             "rejection handler (empty) must hold something to call");
  BOOST_TEST(complaintOf([] { const auto pool = Executors::newFixedThreadPool(0); }) ==
             "threads (0) must be at least 1");
  BOOST_TEST(complaintOf([] { const auto factory = makeThreadFactory({.niceness = 20}); }) ==
             "niceness (20) must be from -20 to 19");
  BOOST_TEST(complaintOf([] {
               const auto factory = makeThreadFactory({.affinity = {-1}});
             }).starts_with("affinity (-1) must be from 0"));
  BOOST_TEST(complaintOf([] {
               const auto factory = makeThreadFactory({.stackSize = 1});
             }).starts_with("stackSize (1) must be at least"));
}

BOOST_AUTO_TEST_CASE(a_bad_setting_changes_nothing) {
  ThreadPoolExecutor pool({.corePoolSize = 2, .maximumPoolSize = 4, .keepAlive = 0s});
  BOOST_CHECK_THROW(pool.setCorePoolSize(5), std::invalid_argument);
  BOOST_CHECK_THROW(pool.setCorePoolSize(-1), std::invalid_argument);
  BOOST_CHECK_THROW(pool.setMaximumPoolSize(1), std::invalid_argument);
  BOOST_CHECK_THROW(pool.setKeepAliveTime(-1s), std::invalid_argument);
  BOOST_CHECK_THROW(pool.allowCoreThreadTimeOut(true), std::invalid_argument);
  BOOST_CHECK_THROW(pool.setThreadFactory({}), std::invalid_argument);
  BOOST_TEST(pool.getCorePoolSize() == 2U);
  BOOST_TEST(pool.getMaximumPoolSize() == 4U);
  BOOST_TEST(pool.getKeepAliveTime() == 0s);
  BOOST_TEST(!pool.allowsCoreThreadTimeOut());
  BOOST_TEST(static_cast<bool>(pool.getThreadFactory()));
}

BOOST_AUTO_TEST_CASE(an_empty_callable_or_invoke_any_is_refused_and_starts_nothing) {
  ThreadPoolExecutor pool;
  const std::function<void()> empty;
  const std::string complaint = "task (empty) must hold something to call";
  BOOST_TEST(complaintOf([&] { pool.execute(empty); }) == complaint);
  BOOST_TEST(complaintOf([&] { pool.execute({.name = "x"}, nullptr); }) == complaint);
  BOOST_TEST(complaintOf([&] { pool.submit(empty); }) == complaint);
  BOOST_TEST(complaintOf([&] { static_cast<void>(pool.tryExecute(Task())); }) == complaint);
  std::vector<std::function<void()>> tasks;
  const auto invokeAny = [&] { static_cast<void>(pool.invokeAny(tasks)); };
  BOOST_TEST(complaintOf(invokeAny) == "invokeAny: the range (empty) must hold at least one");
  tasks = {nothing, empty};
  BOOST_TEST(complaintOf(invokeAny) == complaint);
  BOOST_TEST(pool.getLargestPoolSize() == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
