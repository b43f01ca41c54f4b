#include <rota/pool/thread_factory.hpp>

#include <rota/core/processors.hpp>

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>

#include "pool/support.hpp"

#if defined(__linux__) && !defined(ROTA_PORTABLE)

BOOST_AUTO_TEST_SUITE(threads)

using namespace rota;
using namespace rota::test;

std::string firstThreadOf(std::string poolName) {
  ThreadPoolExecutor pool({.name = std::move(poolName)});
  std::array<char, 16> name{};
  pool.submit([&name] { pthread_getname_np(pthread_self(), name.data(), name.size()); }).get();
  return name.data();
}

BOOST_AUTO_TEST_CASE(a_threads_name_keeps_its_number_and_whole_characters) {
  BOOST_TEST(firstThreadOf("http") == "http-1");
  BOOST_TEST(firstThreadOf("a-very-long-pool-name") == "a-very-long-p-1");
  BOOST_TEST(firstThreadOf("twelve-bytes\u00e9") == "twelve-bytes-1");
  BOOST_TEST(firstThreadOf("two\nlines") == "two?lines-1");
  BOOST_TEST(firstThreadOf("").starts_with("pool-"));
}

BOOST_AUTO_TEST_CASE(the_stock_factory_sets_stack_niceness_and_affinity) {
  constexpr std::size_t stackSize = 24 << 20;
  const int cpu = sched_getcpu();
  ThreadPoolExecutor pool({.threadFactory = makeThreadFactory(
                               {.stackSize = stackSize, .niceness = 19, .affinity = {cpu}})});
  std::size_t stack = 0;
  int niceness = 0;
  int ranOn = -1;
  std::size_t processors = 0;
  pool.execute([&] {
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &stack);
    pthread_attr_destroy(&attributes);
    niceness = getpriority(PRIO_PROCESS, static_cast<id_t>(gettid()));
    ranOn = sched_getcpu();
    processors = availableProcessors();
  });
  pool.close();
  BOOST_TEST(stack >= stackSize);
  BOOST_TEST(niceness == 19);
  BOOST_TEST(ranOn == cpu);
  BOOST_TEST(processors == 1U);
}

BOOST_AUTO_TEST_CASE(an_affinity_that_the_system_refuses_fails_the_factory) {
  ThreadPoolExecutor pool({.threadFactory = makeThreadFactory({.affinity = {CPU_SETSIZE - 1}})});
  BOOST_CHECK(refusalOf([&pool] { pool.execute(nothing); }) == Reason::noThread);
}

BOOST_AUTO_TEST_SUITE_END()

#endif
