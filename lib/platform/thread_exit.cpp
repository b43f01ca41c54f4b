#include "platform/thread_exit.hpp"

#include <pthread.h>

#include <atomic>
#include <utility>

#include "platform/config.hpp"

namespace rota::detail {
namespace {

constexpr int noKey = -1;

pthread_key_t exitKey;
constinit std::atomic<int> awaitedExits{noKey};  // Leaving noKey publishes exitKey.

void runExitActions(void* newest) noexcept {
  for (auto* next = static_cast<ExitAction*>(newest); next != nullptr;) {
    ExitAction& action = *std::exchange(next, next->next);
    awaitedExits.fetch_sub(action.isAwaited ? 1 : 0);
    action.run(action);
  }
}

bool haveExitKey() noexcept {
  [[maybe_unused]] static const bool tried = [] {
    awaitedExits.store(pthread_key_create(&exitKey, &runExitActions) == 0 ? 0 : noKey);
    return true;
  }();
  return awaitedExits.load() != noKey;
}

// At load, so that no fork() finds it half made.
[[maybe_unused]] const bool exitKeyMadeAtLoad = haveExitKey();

// The host's threads outlive a plug-in, and must not call into it as they end.
ROTA_AT_UNLOAD void deleteExitKey() {
  if (int none = 0; awaitedExits.compare_exchange_strong(none, noKey)) {
    pthread_key_delete(exitKey);
  }
}

}  // namespace

bool atThreadExit(ExitAction& action) noexcept {
  const int count = action.isAwaited ? 1 : 0;
  int awaited = haveExitKey() ? awaitedExits.load() : noKey;
  do {
    if (awaited == noKey) {
      return false;
    }
  } while (!awaitedExits.compare_exchange_weak(awaited, awaited + count));
  action.next = static_cast<ExitAction*>(pthread_getspecific(exitKey));
  if (pthread_setspecific(exitKey, &action) != 0) {
    awaitedExits.fetch_sub(count);
    return false;
  }
  return true;
}

bool anyExitIsAwaited() noexcept {
  return awaitedExits.load() > 0;
}

}  // namespace rota::detail
