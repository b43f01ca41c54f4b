#include "platform/thread_traits.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <thread>

#if ROTA_LINUX
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace rota::detail {
namespace {

/// The control bits alone: a whole `fenv_t` also records what was last computed.
std::uint64_t floatingPointModes() noexcept {
#if ROTA_LINUX && defined(__x86_64__)
  constexpr std::uint32_t exceptionFlags = 0x3f;
  std::uint16_t x87 = 0;
  asm volatile("fnstcw %0" : "=m"(x87));
  return std::uint64_t{x87} << 32 | (__builtin_ia32_stmxcsr() & ~exceptionFlags);
#elif ROTA_LINUX && defined(__aarch64__)
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return control;
#else
  return static_cast<std::uint64_t>(std::fegetround());
#endif
}

bool includes(const sigset_t& all, const sigset_t& some) noexcept {
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&some, signal) == 1 && sigismember(&all, signal) != 1) {
      return false;
    }
  }
  return true;
}

}  // namespace

ThreadTraits::ThreadTraits(bool ofProcess) noexcept {
  std::fenv_t own;
  std::fegetenv(&own);
  if (ofProcess) {
    std::fesetenv(FE_DFL_ENV);
  }
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fegetenv(&floatingPoint_);
  floatingPointModes_ = floatingPointModes();
  std::fesetenv(&own);
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked_);
#if ROTA_LINUX
  const pid_t thread = ofProcess ? getpid() : gettid();
  sched_getaffinity(thread, sizeof cpus_, cpus_.data());
  niceness_ = getpriority(PRIO_PROCESS, static_cast<id_t>(thread));
  policy_ = sched_getscheduler(thread);
  sched_getparam(thread, &priority_);
  constexpr int usualSlack = 50'000;
  timerSlack_ = ofProcess ? usualSlack : prctl(PR_GET_TIMERSLACK);
#endif
}

bool ThreadTraits::matchThisThread() const noexcept {
  const ThreadTraits own = ofThisThread();
#if ROTA_LINUX
  if (std::memcmp(own.cpus_.data(), cpus_.data(), sizeof cpus_) != 0 ||
      own.niceness_ != niceness_ || own.policy_ != policy_ ||
      own.priority_.sched_priority != priority_.sched_priority || own.timerSlack_ != timerSlack_) {
    return false;
  }
#endif
  return own.floatingPointModes_ == floatingPointModes_ && includes(own.blocked_, blocked_);
}

void ThreadTraits::adopt() const noexcept {
  std::fesetenv(&floatingPoint_);
  pthread_sigmask(SIG_BLOCK, &blocked_, nullptr);
#if ROTA_LINUX
  sched_setaffinity(0, sizeof cpus_, cpus_.data());
  sched_setscheduler(0, policy_, &priority_);
  setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), niceness_);
  prctl(PR_SET_TIMERSLACK, static_cast<unsigned long>(std::max(timerSlack_, 0)));
#endif
}

std::size_t ThreadTraits::processors() const noexcept {
#if ROTA_LINUX
  if (const int count = CPU_COUNT_S(sizeof cpus_, cpus_.data()); count > 0) {
    return static_cast<std::size_t>(count);
  }
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

BlockedSignals::BlockedSignals() noexcept {
  sigset_t asynchronous;
  sigfillset(&asynchronous);
  // A fault in a thread that blocks its signal kills the process without calling the handler.
  for (const int fault : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP}) {
    sigdelset(&asynchronous, fault);
  }
  pthread_sigmask(SIG_BLOCK, &asynchronous, &before_);
}

BlockedSignals::~BlockedSignals() {
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

}  // namespace rota::detail
