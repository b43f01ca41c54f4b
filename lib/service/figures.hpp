#pragma once

#include <rota/pool/stats.hpp>
#include <rota/timer/job_options.hpp>

#include <optional>
#include <vector>

namespace rota::detail {

/// What an executor with threads of its own has to export.
class Figures {
 public:
  [[nodiscard]] virtual PoolStats stats() const = 0;
  /// Nothing unless it is a scheduler.
  [[nodiscard]] virtual std::optional<std::vector<JobInfo>> jobs() const = 0;

 protected:
  ~Figures() = default;
};

}  // namespace rota::detail
