#include "queue/task_store.hpp"

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <limits>
#include <numeric>
#include <thread>
#include <vector>

#include "core/task_access.hpp"

BOOST_AUTO_TEST_SUITE(task_store)

using namespace rota;
using namespace rota::detail;

constexpr std::size_t noLimit = std::numeric_limits<std::size_t>::max();

thread_local int lastRun = -1;

/// Numbers take turns at the three ways that a task is stored: as bytes, by a move constructor, and
/// behind a control.
Task numbered(int number) {
  Task task = [number] { lastRun = number; };
  if (number % 3 == 1) {
    task = [held = std::make_unique<int>(number)] { lastRun = *held; };
  } else if (number % 3 == 2) {
    ensureControl(task);
  }
  return task;
}

int numberOf(const Task& task) {
  task();
  return lastRun;
}

bool hasControl(const Task& task) {
  return controlOf(task) != nullptr;
}

bool anyTask(const Task& /*task*/) {
  return true;
}

void pushNumbers(TaskStore& store, int from, int to) {
  for (int number = from; number < to; ++number) {
    Task task = numbered(number);
    store.push(task);
  }
}

std::vector<int> popAll(TaskStore& store) {
  std::vector<int> numbers;
  for (Task task; store.pop(task); task = nullptr) {
    numbers.push_back(numberOf(task));
  }
  return numbers;
}

std::vector<int> numbersIn(const std::list<Task>& tasks) {
  std::vector<int> numbers;
  std::ranges::transform(tasks, std::back_inserter(numbers), numberOf);
  return numbers;
}

std::vector<int> upTo(int count) {
  std::vector<int> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void onEachStore(void (*check)(TaskStore&)) {
  for (const auto& [name, make] : {std::pair("segmented", &makeSegmentedStore),
                                   {"lockFree", &makeLockFreeStore},
                                   {"locked", &makeLockedStore},
                                   {"priority", &makePriorityStore}}) {
    BOOST_TEST_CONTEXT("in the " << name << " store") {
      check(*make());
    }
  }
}

BOOST_AUTO_TEST_CASE(tasks_come_out_in_order_after_bursts_of_every_size) {
  onEachStore([](TaskStore& store) {
    for (const int count : {0, 1, 254, 1, 255, 256, 20'000, 3, 600}) {
      pushNumbers(store, 0, count);
      BOOST_TEST(store.size() == static_cast<std::size_t>(count));
      BOOST_TEST(store.hasNext() == (count > 0));
      BOOST_TEST(popAll(store) == upTo(count));
      BOOST_TEST(!store.hasNext());
    }
  });
}

BOOST_AUTO_TEST_CASE(extract_takes_the_oldest_matches_and_keeps_the_rest_in_order) {
  onEachStore([](TaskStore& store) {
    pushNumbers(store, 0, 9);
    std::list<Task> taken;
    store.extract(hasControl, 2, taken);
    BOOST_TEST(numbersIn(taken) == std::vector({2, 5}));
    pushNumbers(store, 9, 11);
    std::size_t visited = 0;
    store.forEach([&visited](const Task&) { ++visited; });
    BOOST_TEST(visited == 9U);
    BOOST_TEST(store.size() == 9U);
    BOOST_TEST(popAll(store) == std::vector({0, 1, 3, 4, 6, 7, 8, 9, 10}));
  });
}

BOOST_AUTO_TEST_CASE(a_store_emptied_by_extract_is_empty_and_usable) {
  onEachStore([](TaskStore& store) {
    pushNumbers(store, 0, 1'000);
    std::list<Task> taken;
    store.extract(anyTask, noLimit, taken);
    BOOST_TEST(numbersIn(taken) == upTo(1'000));
    BOOST_TEST(store.size() == 0U);
    BOOST_TEST(!store.hasNext());
    pushNumbers(store, 0, 2);
    BOOST_TEST(popAll(store) == upTo(2));
  });
}

BOOST_AUTO_TEST_CASE(a_store_destroys_the_tasks_left_in_it) {
  static const auto capture = std::make_shared<int>();
  onEachStore([](TaskStore& store) {
    for (int i = 0; i < 600; ++i) {
      Task task = [held = capture] {};
      store.push(task);
    }
    BOOST_TEST(capture.use_count() == 601);
  });
  BOOST_TEST(capture.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(racing_threads_get_each_task_once_and_each_producers_in_order) {
  onEachStore([](TaskStore& store) {
    constexpr int each = 10'000;
    std::atomic<int> producing = 2;
    const auto produce = [&](int from) {
      pushNumbers(store, from, from + each);
      --producing;
    };
    const auto consume = [&](std::vector<int>& numbers) {
      while (producing > 0 || store.hasNext()) {
        std::ranges::copy(popAll(store), std::back_inserter(numbers));
        std::this_thread::yield();
      }
    };
    std::array<std::vector<int>, 2> popped;
    std::list<Task> extracted;
    {
      const std::array threads{std::jthread(produce, 0), std::jthread(produce, each),
                               std::jthread(consume, std::ref(popped[0])),
                               std::jthread(consume, std::ref(popped[1]))};
      while (producing > 0) {
        store.extract(hasControl, 3, extracted);
        std::this_thread::yield();
      }
    }
    std::vector<int> all = numbersIn(extracted);
    for (const std::vector<int>& numbers : popped) {
      std::vector<int> low;
      std::vector<int> high;
      std::ranges::partition_copy(numbers, std::back_inserter(low), std::back_inserter(high),
                                  [](int number) { return number < each; });
      BOOST_TEST(std::ranges::is_sorted(low));
      BOOST_TEST(std::ranges::is_sorted(high));
      all.insert(all.end(), numbers.begin(), numbers.end());
    }
    std::ranges::sort(all);
    BOOST_TEST(all == upTo(2 * each));
    BOOST_TEST(store.size() == 0U);
  });
}

BOOST_AUTO_TEST_SUITE_END()
