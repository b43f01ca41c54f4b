#include "platform/wall_steps.hpp"

#include <cerrno>
#include <cstdint>
#include <limits>
#include <system_error>

#include "platform/config.hpp"

#if ROTA_LINUX
#include <sys/timerfd.h>
#include <unistd.h>
#endif

namespace rota::detail {

bool WallSteps::areAnnounced() noexcept {
  return ROTA_LINUX != 0;
}

#if ROTA_LINUX

// A timer that never expires, and that the kernel cancels at each step.
WallSteps::WallSteps() : timer_(timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC)) {
  if (timer_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot watch the wall clock");
  }
  itimerspec farOff{};
  farOff.it_value.tv_sec = std::numeric_limits<time_t>::max();
  timerfd_settime(timer_, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &farOff, nullptr);
}

WallSteps::~WallSteps() {
  ::close(timer_);
}

bool WallSteps::await() const noexcept {
  std::uint64_t expirations = 0;
  return ::read(timer_, &expirations, sizeof expirations) < 0 &&
         (errno == ECANCELED || errno == EINTR);
}

void WallSteps::end() const noexcept {
  itimerspec atOnce{};
  atOnce.it_value.tv_nsec = 1;
  timerfd_settime(timer_, 0, &atOnce, nullptr);
}

#else

WallSteps::WallSteps() = default;
WallSteps::~WallSteps() = default;

bool WallSteps::await() const noexcept {
  return false;
}

void WallSteps::end() const noexcept {}

#endif

}  // namespace rota::detail
