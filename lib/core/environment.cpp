#include "core/environment.hpp"

#include <cstdio>

#include "core/immortal.hpp"
#include "core/task_frame.hpp"
#include "core/text.hpp"

namespace rota::detail {
namespace {

void print(const char* what, const std::exception_ptr& error, const TaskInfo& info) noexcept {
  try {
    std::string line = std::string("rota: ") + what;
    if (!info.name.empty()) {
      line += " in task " + detail::quoted(info.name);
    }
    if (!info.pool.empty()) {
      line += " on " + detail::quoted(info.pool);
    }
    line += ": " + detail::quoted(describe(error)) + '\n';
    std::fputs(line.c_str(), stderr);
  } catch (...) {
    std::fputs("rota: unhandled exception, and no memory to describe it\n", stderr);
  }
}

// At load, so that no fork() finds it half made.
[[maybe_unused]] const Environment& plainAtLoad = Environment::plain();

}  // namespace

const Environment& Environment::plain() noexcept {
  static const Immortal<Environment> environment(Environment{.clock = Clock::real()});
  return *environment;
}

TaskInfo Environment::infoFor(const TaskControl* task) const {
  if (task == nullptr) {
    return {.pool = name};
  }
  return {.pool = name, .name = std::string(task->name()), .priority = task->priority()};
}

Task Environment::decorated(Task task) const {
  const NoInterruption quiet;
  Task result = decorate(std::move(task));
  requireCallable(result, "the result of decorate");
  return result;
}

[[gnu::noinline]] void Environment::report(const std::exception_ptr& error,
                                           const TaskInfo& info) const noexcept {
  const NoInterruption quiet;
  if (onError) {
    try {
      onError(error, info);
      return;
    } catch (...) {
      print("onError threw", caught(), info);
    }
  }
  print("unhandled exception", error, info);
}

[[gnu::noinline]] void Environment::report(const std::exception_ptr& error,
                                           const TaskControl* task) const noexcept {
  try {
    report(error, infoFor(task));
  } catch (const std::bad_alloc&) {
    report(error, TaskInfo{});
  }
}

}  // namespace rota::detail
