#include <rota/pool/queue_view.hpp>

#include "pool/pool.hpp"

namespace rota {

std::size_t QueueView::size() const {
  return pool_->work().backlog().size();
}

std::size_t QueueView::capacity() const {
  return pool_->work().backlog().capacity();
}

std::vector<TaskInfo> QueueView::snapshot() const {
  std::vector<TaskInfo> tasks;
  pool_->work().backlog().forEach([&](const Task& task) {
    tasks.push_back(pool_->environment().infoFor(detail::controlOf(task)));
  });
  return tasks;
}

}  // namespace rota
