// folly's CPUThreadPoolExecutor with its default queue, and folly::Future.

#include <cstddef>
#include <utility>

#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/futures/Future.h>

#include "workloads/pool.hpp"

namespace {

class Pool {
 public:
  explicit Pool(int workers) : pool_(static_cast<std::size_t>(workers)) {}

  void execute(auto task) { pool_.add(std::move(task)); }
  auto submit(auto task) { return folly::via(&pool_, std::move(task)); }

 private:
  folly::CPUThreadPoolExecutor pool_;
};

}  // namespace

int main(int argc, char** argv) {
  bench::addPoolWorkloads<Pool>("folly");
  return bench::run(argc, argv);
}
