#pragma once

#include <cstddef>
#include <list>

#include "queue/task_store.hpp"

namespace rota::detail {

/// Tasks in order, each in a node of its own. It only relinks nodes, so it is safe under a lock,
/// which it needs. An empty task keeps the place of one that is still being moved in.
class TaskList {
 public:
  [[nodiscard]] std::size_t size() const noexcept { return spared_.size() + rest_.size(); }
  [[nodiscard]] bool hasNext() const noexcept;

  void append(std::list<Task>& tasks) noexcept { rest_.splice(rest_.end(), tasks); }
  /// Does nothing unless `hasNext`.
  void popInto(std::list<Task>& into) noexcept;

  // As `TaskStore`'s. The last two say how many they took.
  void forEach(const TaskStore::Visitor& visit) const;
  std::size_t extract(TaskStore::Filter matches, std::size_t limit, std::list<Task>& into) noexcept;
  std::size_t evict(TaskStore::Filter matches, std::list<Task>& into) noexcept;

 private:
  std::list<Task> spared_;  // The oldest, which evict() has passed over.
  std::list<Task> rest_;
};

}  // namespace rota::detail
