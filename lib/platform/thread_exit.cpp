#include "platform/thread_exit.hpp"

#include <pthread.h>

#include <atomic>
#include <utility>

#include "platform/config.hpp"

namespace rota::detail {
namespace {

void runExitActions(void* newest) noexcept {
  for (auto* next = static_cast<ExitAction*>(newest); next != nullptr;) {
    ExitAction& action = *std::exchange(next, next->next);
    action.run(action);
  }
}

pthread_key_t exitKey;
constinit std::atomic<bool> exitKeyIsLive{false};  // Publishes exitKey.

bool haveExitKey() noexcept {
  [[maybe_unused]] static const bool tried = [] {
    exitKeyIsLive.store(pthread_key_create(&exitKey, &runExitActions) == 0);
    return true;
  }();
  return exitKeyIsLive.load();
}

// At load, so that no fork() finds it half made.
[[maybe_unused]] const bool exitKeyMadeAtLoad = haveExitKey();

// The host's threads outlive a plug-in, and must not call into it as they end.
ROTA_AT_UNLOAD void deleteExitKey() {
  if (exitKeyIsLive.exchange(false)) {
    pthread_key_delete(exitKey);
  }
}

}  // namespace

bool atThreadExit(ExitAction& action) noexcept {
  if (!haveExitKey()) {
    return false;
  }
  action.next = static_cast<ExitAction*>(pthread_getspecific(exitKey));
  return pthread_setspecific(exitKey, &action) == 0;
}

}  // namespace rota::detail
