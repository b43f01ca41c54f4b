#include <rota/core/detail/stop_state.hpp>

#include <memory>

namespace rota::detail {

std::stop_source StopState::source() {
  std::uintptr_t word = word_.load();
  if (sourceIn(word) == nullptr) {
    auto made = std::make_unique<std::stop_source>();
    const auto address = reinterpret_cast<std::uintptr_t>(made.get());
    while (sourceIn(word) == nullptr) {
      if (word == requested) {
        made->request_stop();  // Nobody has its token yet.
      }
      if (word_.compare_exchange_weak(word, word | address)) {
        return *made.release();
      }
    }
  }
  return *sourceIn(word);
}

std::stop_source StopState::request() noexcept {
  const std::stop_source* const made = sourceIn(word_.fetch_or(requested));
  return made != nullptr ? *made : std::stop_source(std::nostopstate);
}

}  // namespace rota::detail
