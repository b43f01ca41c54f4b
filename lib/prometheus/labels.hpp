#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace rota::detail {

/// Deals out label values that are valid and distinct. Prometheus refuses a whole scrape for one
/// byte that is not UTF-8, and drops a series that repeats. Escaping is left to the serializer.
class DistinctLabels {
 public:
  std::string take(std::string_view name);

 private:
  std::unordered_map<std::string, std::size_t> taken_;  // Each with the last suffix tried on it.
};

}  // namespace rota::detail
