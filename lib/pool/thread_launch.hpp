#pragma once

#include <rota/pool/thread_factory.hpp>

#include <functional>
#include <memory>

#include "platform/thread_traits.hpp"

namespace rota::detail {

/// Whether `factory` came from `makeThreadFactory`, and so is sure to call the body.
[[nodiscard]] bool isStock(const ThreadFactory& factory) noexcept;

/// A thread that a factory has made, and that waits to hear whether its body is wanted.
class ThreadLaunch {
 public:
  /// Calls `factory` on a thread with `traits`: this one, or one made for the purpose. Throws if it
  /// fails in any way. `owner` is for `callsInProgress`.
  ThreadLaunch(const ThreadFactory& factory, const ThreadTraits& traits, const void* owner,
               std::function<void()> body);
  ThreadLaunch(const ThreadLaunch&) = delete;
  ThreadLaunch& operator=(const ThreadLaunch&) = delete;
  /// Lets the thread call its body if `accept` was called, and otherwise end.
  ~ThreadLaunch();

  [[nodiscard]] boost::thread accept() noexcept;

  /// How many calls of a factory, for `owner`, the calling thread is inside.
  [[nodiscard]] static std::size_t callsInProgress(const void* owner) noexcept;

 private:
  class Handshake;

  void requireCheckIn();

  const std::shared_ptr<Handshake> handshake_;
  boost::thread thread_;
  bool accepted_ = false;
};

}  // namespace rota::detail
