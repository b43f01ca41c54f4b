#include <rota/pool/queue_view.hpp>

#include "pool/pool.hpp"

namespace rota {

std::size_t QueueView::size() const {
  return pool_->backlog().size();
}

std::size_t QueueView::capacity() const {
  return pool_->backlog().capacity();
}

std::vector<TaskInfo> QueueView::snapshot() const {
  std::vector<TaskInfo> tasks;
  pool_->backlog().forEach([&](const Task& task) {
    tasks.push_back(pool_->environment().infoFor(detail::controlOf(task)));
  });
  return tasks;
}

}  // namespace rota
