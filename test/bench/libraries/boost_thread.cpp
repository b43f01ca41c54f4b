// Boost.Thread's basic_thread_pool and its continuations.

#include <utility>

#include <boost/thread/executors/basic_thread_pool.hpp>
#include <boost/thread/future.hpp>

#include "workloads/links.hpp"
#include "workloads/pool.hpp"

namespace {

class Pool {
 public:
  explicit Pool(int workers) : pool_(static_cast<unsigned>(workers)) {}

  void execute(auto task) { pool_.submit(std::move(task)); }
  auto submit(auto task) { return boost::async(pool_, std::move(task)); }

 private:
  boost::basic_thread_pool pool_;
};

int runChain(int links) {
  boost::promise<int> source;
  auto end = source.get_future();
  for (int link = 0; link < links; ++link) {
    end = end.then(boost::launch::sync, [](boost::future<int> ready) { return ready.get() + 1; });
  }
  source.set_value(0);
  return end.get();
}

}  // namespace

int main(int argc, char** argv) {
  bench::addPoolWorkloads<Pool>("boost-thread");
  bench::addLinkWorkload("boost-thread", runChain);
  return bench::run(argc, argv);
}
