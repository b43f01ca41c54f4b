#pragma once

#include <rota/prometheus.hpp>
#include <rota/service/scheduled_thread_pool_executor.hpp>
#include <rota/service/thread_pool_executor.hpp>

#include <prometheus/counter.h>
#include <prometheus/registry.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace server {

inline constexpr std::chrono::milliseconds longestWork = std::chrono::hours(1);

struct Reply {
  unsigned status = 0;
  std::string body{};
  std::string type = "text/plain; charset=utf-8";
};

/// Answers requests, and knows nothing of sockets. Its members are for the I/O thread, and none of
/// them blocks.
class Service {
 public:
  struct Settings {
    int threads;
    int queue;
    std::chrono::milliseconds deadline;
    std::chrono::milliseconds reportEvery;
    std::chrono::milliseconds slowAfter;
  };

  explicit Service(const Settings& settings);

  /// The reply to a GET.
  rota::Future<Reply> get(std::string_view target);

  /// Cancels the work that is left, which so answers 503.
  void cancelWork();

 private:
  rota::Future<Reply> work(std::string_view query);
  [[nodiscard]] Reply metrics() const;
  void report() const;

  // What tasks use comes before their executors, whose destructors wait for them.
  const Settings settings_;
  std::uint64_t requests_ = 0;
  prometheus::Registry registry_;
  prometheus::Family<prometheus::Counter>& replies_;
  rota::ThreadPoolExecutor pool_;
  rota::ScheduledThreadPoolExecutor jobs_;
  rota::PrometheusCollector collector_{pool_, jobs_};
};

}  // namespace server
