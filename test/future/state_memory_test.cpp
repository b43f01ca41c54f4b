#include <rota/future/detail/state_memory.hpp>

#include <rota/future/promise.hpp>

#include <boost/test/unit_test.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iterator>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "future/spare_pages.hpp"
#include "platform/config.hpp"
#include "platform/pages.hpp"

BOOST_AUTO_TEST_SUITE(state_memory)

using namespace rota::detail;

constexpr std::size_t blocksInSeveralSlabs = 20'000;

std::vector<char*> takeBlocks(std::size_t bytes) {
  std::vector<char*> blocks(blocksInSeveralSlabs);
  for (char*& block : blocks) {
    block = static_cast<char*>(std::memset(takeSlabBlock(bytes), 1, bytes));
  }
  return blocks;
}

void returnBlocks(const std::vector<char*>& blocks, std::size_t bytes) {
  for (char* block : blocks) {
    returnSlabBlock(block, bytes);
  }
}

void* pageOf(char* block) {
  return block - reinterpret_cast<std::uintptr_t>(block) % hugePageBytes;
}

bool isMapped(void* page) {
  return msync(page, hugePageBytes, MS_ASYNC) == 0;
}

BOOST_AUTO_TEST_CASE(blocks_are_aligned_and_never_overlap) {
  for (const std::size_t bytes : {400U, 448U, 449U, 640U}) {
    std::vector<char*> blocks = takeBlocks(bytes);
    std::ranges::sort(blocks);
    BOOST_TEST(std::ranges::all_of(blocks, [](const char* block) {
      return reinterpret_cast<std::uintptr_t>(block) % slabBlockAlignment == 0;
    }));
    BOOST_CHECK(std::ranges::adjacent_find(blocks, [bytes](const char* low, const char* high) {
                  return low + bytes > high;
                }) == blocks.end());
    returnBlocks(blocks, bytes);
  }
}

BOOST_AUTO_TEST_CASE(slabs_are_given_up_whichever_thread_frees_their_blocks,
                     *boost::unit_test::enable_if<ROTA_LINUX != 0>()) {
  constexpr std::size_t bytes = 576;
  std::vector<char*> blocks;
  std::thread([&] { blocks = takeBlocks(bytes); }).join();
  std::set<void*> held;
  std::ranges::transform(blocks, std::inserter(held, held.end()), pageOf);
  BOOST_TEST(std::ranges::count_if(held, isMapped) >= 6);

  // Each goes back to the system, or is a spare that another size of block can use.
  std::thread([&] { returnBlocks(blocks, bytes); }).join();
  std::erase_if(held, std::not_fn(isMapped));
  blocks = takeBlocks(largestSlabBlock);
  for (char* block : blocks) {
    held.erase(pageOf(block));
  }
  BOOST_TEST(held.size() <= 2U);
  returnBlocks(blocks, largestSlabBlock);
}

BOOST_AUTO_TEST_CASE(only_as_many_pages_are_kept_as_had_to_be_fetched_again,
                     *boost::unit_test::enable_if<ROTA_LINUX != 0>()) {
  SparePages spares;
  const auto pagesLeftByBurstOf = [&spares](std::size_t count) {
    std::vector<void*> pages(count);
    std::ranges::generate(pages, [&] { return spares.take(); });
    std::ranges::for_each(pages, [&](void* page) { spares.giveBack(page); });
    return static_cast<std::size_t>(std::ranges::count_if(pages, isMapped));
  };
  BOOST_TEST(pagesLeftByBurstOf(3) == 0U);
  BOOST_TEST(pagesLeftByBurstOf(3) == 3U);
  BOOST_TEST(pagesLeftByBurstOf(3) == 3U);
  BOOST_TEST(pagesLeftByBurstOf(2 * SparePages::most) == 3U);
  BOOST_TEST(pagesLeftByBurstOf(2 * SparePages::most) == SparePages::most);
  for (std::size_t left = SparePages::most; left > 0; --left) {
    unmapHugePages(spares.take());
  }
}

BOOST_AUTO_TEST_CASE(the_last_future_frees_its_value_but_not_what_a_weak_reference_needs) {
  for (const bool isObserved : {false, true}) {
    const auto value = std::make_shared<int>();
    boost::weak_ptr<Node> observer;
    {
      const auto future = rota::makeReadyFuture(value);
      Node& node = *FutureAccess::stateOf(future);
      if (isObserved) {
        observer = node.count().observe(node);
      }
      BOOST_TEST(value.use_count() == 2);
    }
    BOOST_TEST(value.use_count() == 1);
    BOOST_TEST(observer.expired());
  }
}

BOOST_AUTO_TEST_SUITE_END()
