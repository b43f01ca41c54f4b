#include <rota/prometheus.hpp>

#include <rota/rota.hpp>

int main() {
  auto pool = rota::Executors::newFixedThreadPool(1);
  rota::PrometheusCollector collector;
  collector.add(pool);
  return collector.Collect().empty() ? 1 : 0;
}
