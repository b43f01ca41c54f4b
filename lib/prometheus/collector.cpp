#include <rota/prometheus.hpp>

#include <stdexcept>

#include "pool/pool.hpp"
#include "prometheus/labels.hpp"
#include "prometheus/scrape.hpp"
#include "service/scheduler.hpp"

namespace rota {

void PrometheusCollector::add(ExecutorService& executor) {
  const auto pool = std::dynamic_pointer_cast<detail::Pool>(detail::coreOf(executor));
  if (!pool) {
    throw std::invalid_argument(
        "PrometheusCollector: the executor has no threads of its own; add the pool that it runs "
        "on");
  }
  const std::string& name = pool->environment().name;

  // Outlives the lock, since the last reference to a pool destroys the user's hooks.
  std::vector<std::shared_ptr<detail::Pool>> others;
  const std::lock_guard lock(mutex_);
  others.reserve(sources_.size());
  std::vector<Source> kept;
  detail::DistinctLabels labels;
  for (const Source& source : sources_) {
    const auto& other = others.emplace_back(source.pool.lock());
    if (other == pool) {
      return;
    }
    if (other && !(other->isTerminated() && other->environment().name == name)) {
      kept.push_back({other, labels.take(source.label)});
    }
  }
  kept.push_back({pool, labels.take(name)});
  sources_ = std::move(kept);
}

std::vector<prometheus::MetricFamily> PrometheusCollector::Collect() const {
  std::unique_lock lock(mutex_);
  const std::vector<Source> sources = sources_;
  lock.unlock();

  detail::Scrape scrape;
  for (const Source& source : sources) {
    const auto pool = source.pool.lock();
    if (const auto* scheduler = dynamic_cast<const detail::Scheduler*>(pool.get())) {
      scrape.addScheduler(source.label, scheduler->stats(), scheduler->jobs());
    } else if (pool) {
      scrape.addPool(source.label, pool->stats());
    }
  }
  return std::move(scrape).families();
}

}  // namespace rota
