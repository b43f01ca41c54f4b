#pragma once

#include <string>

namespace rota {

/// What a submitter may say about one task.
struct TaskOptions {
  std::string name{};  ///< Shown to hooks, `onError`, `workers()` and `snapshot()`.
  int priority = 0;    ///< Higher runs first on a priority queue; other queues ignore it.
};

/// What an executor says about one task.
struct TaskInfo {
  std::string pool{};
  std::string name{};
  int priority = 0;
};

}  // namespace rota
