#pragma once

#include <cstddef>
#include <list>

#include "queue/task_store.hpp"

namespace rota::detail {

/// `TaskStore::extract` for a list. It relinks nodes, so it is safe under a lock.
inline std::size_t spliceMatching(std::list<Task>& from, TaskStore::Filter matches,
                                  std::size_t limit, std::list<Task>& into) noexcept {
  std::size_t count = 0;
  for (auto next = from.begin(); next != from.end() && count < limit;) {
    const auto task = next++;
    if (matches(*task)) {
      into.splice(into.end(), from, task);
      ++count;
    }
  }
  return count;
}

}  // namespace rota::detail
