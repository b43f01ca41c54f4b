#include "core/thread_context.hpp"

#include <pthread.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <array>

namespace rota::detail {

void ThreadContext::interrupt() noexcept {
  thread_->interrupt();
  parker_.unpark();  // So that a manual clock counts the thread as awake from now on.
}

void ThreadContext::interruptIfStopping() noexcept {
  if (thread_ != nullptr && stop_.stop_requested()) {
    thread_->interrupt();
  }
}

bool ThreadContext::takeInterrupt() noexcept {
  try {
    callInterruptibly(boost::this_thread::interruption_point);
    return false;
  } catch (const boost::thread_interrupted&) {
    return true;
  }
}

void nameThisThread([[maybe_unused]] std::string_view prefix,
                    [[maybe_unused]] std::string_view suffix) noexcept {
#ifdef __linux__
  constexpr std::size_t limit = 15;
  suffix = suffix.substr(0, limit);
  std::size_t kept = std::min(prefix.size(), limit - suffix.size());
  const auto continuesCharacter = [](char c) { return (static_cast<unsigned char>(c) >> 6) == 2; };
  while (kept > 0 && kept < prefix.size() && continuesCharacter(prefix[kept])) {
    --kept;
  }
  std::array<char, limit + 1> name{};
  const auto isControl = [](char c) { return static_cast<unsigned char>(c) < ' '; };
  std::ranges::copy(
      suffix,
      std::ranges::replace_copy_if(prefix.substr(0, kept), name.begin(), isControl, '?').out);
  pthread_setname_np(pthread_self(), name.data());
#endif
}

void wakePunctually() noexcept {
#ifdef __linux__
  [[maybe_unused]] static thread_local const int once = prctl(PR_SET_TIMERSLACK, 1UL);
#endif
}

}  // namespace rota::detail
