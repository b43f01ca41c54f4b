#include "core/assert.hpp"

#include <cstdio>
#include <cstdlib>

namespace rota::detail {

void die(const char* cause, const char* file, int line) noexcept {
  if (file != nullptr) {
    std::fprintf(stderr, "%s:%d: ", file, line);
  }
  std::fprintf(stderr, "rota: %s\n", cause);
  std::abort();
}

std::exception_ptr caught() noexcept {
  std::exception_ptr error = std::current_exception();
  if (!error) {
    die("a task or hook ended its thread with pthread_exit or pthread_cancel; it must return or "
        "throw");
  }
  return error;
}

}  // namespace rota::detail
