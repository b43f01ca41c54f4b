// boost::asio::thread_pool and steady_timer.

#include <cstdint>
#include <future>
#include <utility>  // before Asio, which on 1.74 forgets to include it
#include <vector>

#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include "workloads/pool.hpp"
#include "workloads/timers.hpp"

namespace {

namespace asio = boost::asio;

class Pool {
 public:
  explicit Pool(int workers) : pool_(static_cast<std::size_t>(workers)) {}

  void execute(auto task) { asio::post(pool_, std::move(task)); }

  auto submit(auto task) {
    return asio::post(pool_, std::packaged_task<decltype(task())()>(std::move(task)));
  }

 private:
  asio::thread_pool pool_;
};

class Timers {
 public:
  explicit Timers(std::int64_t capacity) { timers_.reserve(static_cast<std::size_t>(capacity)); }

  void schedule(auto when, auto task) {
    timers_.emplace_back(pool_.get_executor(), when)
        .async_wait([this, task](const boost::system::error_code& error) {
          if (error) {
            ++aborted_;
          } else {
            task();
          }
        });
  }

  std::int64_t cancelAll() {
    for (auto& timer : timers_) {
      timer.cancel();
    }
    timers_.clear();
    // A cancelled wait is freed only when its handler has run, and this queues behind them all.
    std::packaged_task<std::int64_t()> count([this] { return std::exchange(aborted_, 0); });
    return asio::post(pool_, std::move(count)).get();
  }

 private:
  std::int64_t aborted_ = 0;  // only the pool's thread touches it
  asio::thread_pool pool_{1};
  std::vector<asio::steady_timer> timers_;
};

}  // namespace

int main(int argc, char** argv) {
  bench::addPoolWorkloads<Pool>("asio");
  bench::addTimerWorkloads<Timers>("asio");
  return bench::run(argc, argv);
}
