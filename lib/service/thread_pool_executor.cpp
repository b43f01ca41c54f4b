#include <rota/service/thread_pool_executor.hpp>

#include <stdexcept>
#include <string>

#include "service/pool_core.hpp"

namespace rota {
namespace {

void fixAtOne(std::optional<Size>& size, const std::string& name) {
  if (const std::size_t given = size.value_or(1).atLeast(1, name); given != 1) {
    throw std::invalid_argument(name + " (" + std::to_string(given) +
                                ") must be 1 for a SingleThreadExecutor");
  }
  size = 1;
}

ThreadPoolOptions inOrder(ThreadPoolOptions options) {
  fixAtOne(options.corePoolSize, "corePoolSize");
  fixAtOne(options.maximumPoolSize, "maximumPoolSize");
  if (options.queue.kind() == WorkQueue::Kind::priority) {
    throw std::invalid_argument("queue (priority) must keep order for a SingleThreadExecutor");
  }
  return options;
}

}  // namespace

ThreadPoolExecutor::ThreadPoolExecutor(ThreadPoolOptions options)
    : ExecutorService(std::make_shared<detail::PoolCore>(std::move(options), detail::PoolRole{})) {
  pool().rejector().showHandlers(std::make_unique<ThreadPoolExecutor>(view()));
}

detail::Pool& ThreadPoolExecutor::pool() const {
  return static_cast<detail::PoolCore&>(core()).pool();
}

SingleThreadExecutor::SingleThreadExecutor(ThreadPoolOptions options)
    : ExecutorService(std::make_shared<detail::PoolCore>(inOrder(std::move(options)),
                                                         detail::PoolRole{.inOrder = true})) {
  pool().rejector().showHandlers(std::make_unique<SingleThreadExecutor>(view()));
}

detail::Pool& SingleThreadExecutor::pool() const {
  return static_cast<detail::PoolCore&>(core()).pool();
}

}  // namespace rota
