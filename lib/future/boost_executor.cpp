#include <rota/future/boost_executor.hpp>

#include "core/environment.hpp"
#include "core/interruption.hpp"
#include "core/task_access.hpp"
#include "future/failure.hpp"

namespace rota {
namespace {

/// A closure of Boost's, which completes its future one way or another by the time it dies.
struct Closure {
  Closure(Task task, boost::shared_ptr<detail::BoostStateBase> asyncState) noexcept
      : work(std::move(task)), state(std::move(asyncState)) {}
  Closure(const Closure&) = delete;
  Closure& operator=(const Closure&) = delete;

  ~Closure() {
    const detail::NoInterruption quiet;
    try {
      if (work && state) {
        work = nullptr;
        detail::failBoostState(*state, refusal ? detail::Failure::of(refusal, nullptr)
                                               : detail::Failure::cancellation());
      } else if (work) {
        work();
      }
    } catch (...) {
      detail::Environment::plain().report(std::current_exception());
    }
  }

  Task work;
  boost::shared_ptr<detail::BoostStateBase> state;
  std::exception_ptr refusal;
};

}  // namespace

void BoostExecutor::execute(Task task) {
  core_->execute(std::move(task));
}

void BoostExecutor::post(Task closure, boost::shared_ptr<detail::BoostStateBase> state) {
  const auto shared = std::make_shared<Closure>(std::move(closure), std::move(state));
  try {
    Task task = [shared] { std::exchange(shared->work, nullptr)(); };
    if (!shared->state) {
      detail::ensureControl(task).markFollowOn();  // It is a step of `then`.
    }
    core_->execute(std::move(task));
  } catch (...) {
    shared->refusal = std::current_exception();
  }
}

void BoostExecutor::close() {
  if (auto* service = dynamic_cast<detail::ServiceCore*>(core_.get())) {
    service->shutdown();
  }
}

bool BoostExecutor::closed() const {
  const auto* service = dynamic_cast<const detail::ServiceCore*>(core_.get());
  return service != nullptr && service->isShutdown();
}

}  // namespace rota
