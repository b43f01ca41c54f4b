#include <rota/core/executor.hpp>

#include <rota/core/detail/executor_core.hpp>
#include <rota/core/errors.hpp>

#include <atomic>
#include <mutex>

#include "core/environment.hpp"
#include "core/fork.hpp"
#include "core/task_access.hpp"

namespace rota {
namespace detail {

/// Stands for an executor that a user wrote, and rejects work once that is gone.
class ForeignCore final : public ExecutorCore {
 public:
  explicit ForeignCore(Executor& target) noexcept : target_(&target) {}

  bool admit(Task& task, Admission how) override {
    Executor* target = target_.load();
    if (target == nullptr) {
      if (how == Admission::byPolicy) {
        throw RejectedExecution(environment().name, RejectedExecution::Reason::shutDown);
      }
      return false;
    }
    if (how == Admission::ifRoom) {
      return target->tryExecute(std::move(task));
    }
    target->execute(std::move(task));
    return true;
  }

  void sever() noexcept { target_.store(nullptr); }

 private:
  // Cleared by ~Executor. A call that overlaps the destruction is the user's race, as for any
  // object.
  std::atomic<Executor*> target_;
};

std::shared_ptr<ExecutorCore> coreOf(Executor& executor) {
  return executor.sharedCore();
}

void ExecutorCore::execute(Task task) {
  requireCallable(task);
  admit(task, Admission::byPolicy);
}

bool ExecutorCore::tryExecute(Task&& task) {
  requireCallable(task);
  return admit(task, Admission::ifRoom);
}

const Environment& ExecutorCore::environment() const noexcept {
  return Environment::plain();
}

namespace {

void attach(TaskOptions options, Task& task) {
  requireCallable(task);
  if (callableOf(task) == nullptr) {
    // Other threads can see a future's task, so its options are fixed. Wrap it instead.
    task = [inner = std::move(task)] { inner(); };
  }
  ensureControl(task).setOptions(std::move(options));
}

}  // namespace
}  // namespace detail

Executor::~Executor() {
  if (foreign_) {
    foreign_->sever();
  }
}

void Executor::execute(TaskOptions options, Task task) {
  detail::attach(std::move(options), task);
  execute(std::move(task));
}

bool Executor::tryExecute(Task&& task) {
  try {
    execute(std::move(task));
    return true;
  } catch (const RejectedExecution&) {
    return false;
  }
}

bool Executor::tryExecute(TaskOptions options, Task&& task) {
  detail::attach(std::move(options), task);
  return tryExecute(std::move(task));
}

namespace {

constinit std::mutex foreignMutex;  // Guards the first write of every foreign_.
[[maybe_unused]] const bool foreignSurvivesFork = detail::holdAcrossFork<foreignMutex>();

}  // namespace

std::shared_ptr<detail::ExecutorCore> Executor::sharedCore() {
  const std::lock_guard lock(foreignMutex);
  if (!foreign_) {
    foreign_ = std::make_shared<detail::ForeignCore>(*this);
  }
  return foreign_;
}

}  // namespace rota
