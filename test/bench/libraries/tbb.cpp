// oneTBB's task_arena, with task_group for recursion.

#include <cstddef>
#include <future>
#include <utility>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "workloads/pool.hpp"

namespace {

/// oneTBB has no future, and calls what it enqueues as const.
template <class Result>
struct ConstTask {
  mutable std::packaged_task<Result()> task;
  void operator()() const { task(); }
};

class Pool {
 public:
  // oneTBB counts the calling thread, and by default stops at the number of cores. Raising the
  // limit and reserving no slot for the caller gives the arena exactly `workers` threads.
  explicit Pool(int workers)
      : limit_(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(workers) + 1),
        arena_(workers, 0) {}

  void execute(auto task) { arena_.enqueue(std::move(task)); }

  auto submit(auto task) {
    using Result = decltype(task());
    std::packaged_task<Result()> packaged(std::move(task));
    auto future = packaged.get_future();
    arena_.enqueue(ConstTask<Result>{std::move(packaged)});
    return future;
  }

  static void forkJoin(auto left, auto right) {
    tbb::task_group group;
    group.run(std::move(left));
    right();
    group.wait();
  }

 private:
  tbb::global_control limit_;
  tbb::task_arena arena_;
};

}  // namespace

int main(int argc, char** argv) {
  bench::addPoolWorkloads<Pool>("tbb");
  return bench::run(argc, argv);
}
