#include "platform/fence.hpp"

#include <cstdio>
#include <cstdlib>

#include "platform/config.hpp"

#if ROTA_LINUX
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace rota::detail {

constinit std::atomic<bool> kernelFences{false};

#if ROTA_LINUX

namespace {

bool membarrier(int command) noexcept {
  return syscall(SYS_membarrier, command, 0, 0) == 0;
}

bool registerWithKernel() noexcept {
  static const bool registered = [] {
    kernelFences.store(membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED));
    return kernelFences.load();
  }();
  return registered;
}

// At load, because it takes milliseconds once the process has a second thread.
[[maybe_unused]] const bool registeredAtLoad = registerWithKernel();

}  // namespace

void heavyFence() noexcept {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (registerWithKernel() && !membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) {
    std::perror("rota: membarrier was allowed at start-up, and must stay allowed");
    std::abort();
  }
}

#else

void heavyFence() noexcept {
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

#endif

}  // namespace rota::detail
