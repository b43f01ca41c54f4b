#include "queue/task_list.hpp"

#include <algorithm>

namespace rota::detail {

bool TaskList::hasNext() const noexcept {
  const std::list<Task>& first = spared_.empty() ? rest_ : spared_;
  return !first.empty() && first.front();
}

void TaskList::popInto(std::list<Task>& into) noexcept {
  if (hasNext()) {
    std::list<Task>& first = spared_.empty() ? rest_ : spared_;
    into.splice(into.end(), first, first.begin());
  }
}

void TaskList::forEach(const TaskStore::Visitor& visit) const {
  std::ranges::for_each(spared_, visit);
  std::ranges::for_each(rest_, visit);
}

std::size_t TaskList::extract(TaskStore::Filter matches, std::size_t limit,
                              std::list<Task>& into) noexcept {
  std::size_t count = 0;
  for (std::list<Task>* from : {&spared_, &rest_}) {
    for (auto next = from->begin(); next != from->end() && count < limit;) {
      if (const auto task = next++; *task && matches(*task)) {
        into.splice(into.end(), *from, task);
        ++count;
      }
    }
  }
  return count;
}

std::size_t TaskList::evict(TaskStore::Filter matches, std::list<Task>& into) noexcept {
  while (!rest_.empty()) {
    if (rest_.front() && matches(rest_.front())) {
      into.splice(into.end(), rest_, rest_.begin());
      return 1;
    }
    spared_.splice(spared_.end(), rest_, rest_.begin());
  }
  return 0;
}

}  // namespace rota::detail
