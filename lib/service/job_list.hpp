#pragma once

#include <boost/intrusive/list.hpp>

#include <algorithm>
#include <vector>

#include "core/fork.hpp"
#include "core/mutex.hpp"
#include "service/job.hpp"

namespace rota::detail {

/// A scheduler's jobs that have not ended, oldest first. Thread-safe. A job leaves before it dies.
class JobList {
 public:
  void add(Job& job) noexcept {
    const Lock lock(mutex_);
    jobs_.push_back(job);
  }

  void remove(Job& job) noexcept {
    if (birth_.forked()) {
      keepForEver(job.self());  // It stays in the list.
      return;
    }
    const Lock lock(mutex_);
    jobs_.erase(jobs_.iterator_to(job));
  }

  [[nodiscard]] std::vector<JobInfo> infos() const {
    std::vector<JobInfo> infos;
    const Lock lock(mutex_);
    for (const Job& job : jobs_) {
      infos.push_back(job.info());
    }
    return infos;
  }

  /// The oldest that nobody is ending yet; null if there is none.
  [[nodiscard]] NodePtr firstGoingOn() noexcept {
    const Lock lock(mutex_);
    const auto found = std::ranges::find_if(jobs_, [](const Job& job) { return !job.isClaimed(); });
    return found == jobs_.end() ? nullptr : found->self();
  }

 private:
  const ForkWitness birth_;
  mutable Mutex mutex_;  // Taken before a job's own.
  boost::intrusive::list<Job> jobs_ ROTA_GUARDED_BY(mutex_);
};

}  // namespace rota::detail
