#pragma once

#include <rota/core/task.hpp>
#include <rota/core/task_info.hpp>

#include <memory>

namespace rota {

class Executor;

namespace detail {
class ExecutorCore;
class ForeignCore;

/// The shared state behind an executor. It outlives the executor, and rejects work from then on.
std::shared_ptr<ExecutorCore> coreOf(Executor& executor);
}  // namespace detail

/// Something that runs tasks. Derive from it and override `execute` to bring your own.
///
/// Every member of rota's executors is safe to call from any thread, except move and destruction.
class Executor {
 public:
  virtual ~Executor();

  /// Runs `task` some time. An exception that it throws goes to `onError`.
  /// Throws `std::invalid_argument` if it is empty, and whatever the rejection policy throws.
  virtual void execute(Task task) = 0;
  void execute(TaskOptions options, Task task);

  /// Bypasses the rejection policy. If rota's executors return false, `task` can still be run.
  [[nodiscard]] virtual bool tryExecute(Task&& task);
  [[nodiscard]] bool tryExecute(TaskOptions options, Task&& task);

 protected:
  Executor() noexcept = default;
  // Work that was bound to an object of a user's class stays bound to that object.
  Executor(const Executor& /*other*/) noexcept {}
  Executor& operator=(const Executor& /*other*/) noexcept { return *this; }  // NOLINT(*-assignment)

 private:
  friend std::shared_ptr<detail::ExecutorCore> detail::coreOf(Executor& executor);

  virtual std::shared_ptr<detail::ExecutorCore> sharedCore();

  std::shared_ptr<detail::ForeignCore> foreign_;  // Only for a user's class, made on first use.
};

}  // namespace rota
