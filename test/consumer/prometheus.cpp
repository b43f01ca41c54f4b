#include <rota/prometheus.hpp>

#include <rota/rota.hpp>

#include <prometheus/text_serializer.h>

int main() {
  rota::ThreadPoolExecutor pool({.name = "consumer"});
  const rota::PrometheusCollector collector(pool);
  const std::string text = prometheus::TextSerializer().Serialize(collector.Collect());
  return text.find("rota_threads{pool=\"consumer\"} 0") == std::string::npos ? 1 : 0;
}
