#include <rota/core/task.hpp>

#include <boost/function.hpp>
#include <boost/test/unit_test.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>

BOOST_AUTO_TEST_SUITE(task)

using rota::Task;

static_assert(!std::is_copy_constructible_v<Task>);
static_assert(std::is_nothrow_move_constructible_v<Task> &&
              std::is_nothrow_move_assignable_v<Task>);
static_assert(!std::is_constructible_v<Task, void (*)(int)>);

struct Census {
  int alive = 0;
  int moves = 0;
  int calls = 0;
};

template <std::size_t bytes, bool movesSafely = true>
class Counted {
 public:
  explicit Counted(Census& census) : census_(&census) { ++census_->alive; }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  Counted(Counted&& other) noexcept(movesSafely) : Counted(*other.census_) { ++census_->moves; }
  ~Counted() { --census_->alive; }
  void operator()() { ++census_->calls; }

 private:
  Census* census_;
  [[maybe_unused]] std::array<char, bytes - sizeof(void*)> padding_{};
};

/// Returns how often the callable itself moved while its task moved twice.
template <class Callable>
int movesOf() {
  Census census;
  Task first = Callable(census);
  census.moves = 0;
  Task second = std::move(first);
  BOOST_TEST(!first);
  first = std::move(second);
  first();
  first();
  BOOST_TEST(census.calls == 2);
  BOOST_TEST(census.alive == 1);
  first = nullptr;
  BOOST_TEST(census.alive == 0);
  return census.moves;
}

BOOST_AUTO_TEST_CASE(up_to_48_bytes_travel_inside_the_task) {
  BOOST_TEST(movesOf<Counted<48>>() == 2);
}

BOOST_AUTO_TEST_CASE(a_larger_callable_or_one_whose_move_may_throw_stays_put) {
  BOOST_TEST(movesOf<Counted<56>>() == 0);
  BOOST_TEST((movesOf<Counted<16, false>>()) == 0);
}

BOOST_AUTO_TEST_CASE(an_over_aligned_capture_keeps_its_alignment) {
  struct alignas(32) Wide {
    char byte;
  };
  std::uintptr_t address = 1;
  const Task task = [wide = Wide(), &address] {
    address = reinterpret_cast<std::uintptr_t>(&wide);
  };
  task();
  BOOST_TEST(address % alignof(Wide) == 0U);
}

BOOST_AUTO_TEST_CASE(a_callable_may_be_move_only_mutable_and_return_something) {
  int seen = 0;
  const Task task = [number = std::make_unique<int>(1), &seen]() mutable {
    number = std::make_unique<int>(*number * 2);
    return seen = *number;
  };
  task();
  task();
  BOOST_TEST(seen == 4);
}

BOOST_AUTO_TEST_CASE(nothing_to_call_makes_an_empty_task) {
  void (*const null)() = nullptr;
  BOOST_TEST(!Task(null));
  BOOST_TEST(!Task(nullptr));
  BOOST_TEST(!Task(std::function<void()>()));
  BOOST_TEST(!Task(boost::function<void()>()));
  BOOST_CHECK_THROW(Task()(), std::bad_function_call);
}

BOOST_AUTO_TEST_CASE(assignment_destroys_the_old_callable_unless_it_is_the_same) {
  Census census;
  Task task = Counted<16>(census);
  Task& same = task;
  task = std::move(same);
  BOOST_TEST(census.alive == 1);
  task = [] { throw std::range_error("new"); };
  BOOST_TEST(census.alive == 0);
  BOOST_CHECK_THROW(task(), std::range_error);
}

BOOST_AUTO_TEST_SUITE_END()
