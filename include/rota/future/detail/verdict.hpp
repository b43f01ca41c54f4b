#pragma once

#include <boost/smart_ptr/shared_ptr.hpp>

#include <atomic>
#include <cstdint>

namespace rota::detail {

class Failure;

/// How a node ends. Null stands for a value.
using FailurePtr = boost::shared_ptr<const Failure>;

enum class Outcome : std::uint8_t { pending, value, failure, cancelled };

/// A node's outcome: written once under its lock, and read without.
class Verdict {
 public:
  Verdict() noexcept = default;
  Verdict(const Verdict&) = delete;
  Verdict& operator=(const Verdict&) = delete;
  ~Verdict() = default;

  [[nodiscard]] bool isPublished() const noexcept { return load() != this; }
  [[nodiscard]] bool isValue() const noexcept { return load() == nullptr; }
  /// Null while pending, too. Boost's half of the state owns it.
  [[nodiscard]] const Failure* failure() const noexcept {
    const void* const state = load();
    return state == this ? nullptr : static_cast<const Failure*>(state);
  }

  void publish(const Failure* failure) noexcept {
    state_.store(failure, std::memory_order_release);
  }

 private:
  [[nodiscard]] const void* load() const noexcept { return state_.load(std::memory_order_acquire); }

  // Its own address while pending. The release publishes the result or the failure.
  std::atomic<const void*> state_{this};
};

}  // namespace rota::detail
