// Taskflow's Executor, with TaskGroup for recursion.

#include <cstddef>
#include <utility>

#include <taskflow/taskflow.hpp>

#include "workloads/pool.hpp"

namespace {

class Pool {
 public:
  explicit Pool(int workers) : executor_(static_cast<std::size_t>(workers)) {}

  void execute(auto task) { executor_.silent_async(std::move(task)); }
  auto submit(auto task) { return executor_.async(std::move(task)); }

  void forkJoin(auto left, auto right) {
    tf::TaskGroup group = executor_.task_group();
    group.silent_async(std::move(left));
    right();
    group.corun();
  }

 private:
  tf::Executor executor_;
};

}  // namespace

int main(int argc, char** argv) {
  bench::addPoolWorkloads<Pool>("taskflow");
  return bench::run(argc, argv);
}
