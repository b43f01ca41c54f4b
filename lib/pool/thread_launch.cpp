#include "pool/thread_launch.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/assert.hpp"
#include "core/interruption.hpp"
#include "core/scope_exit.hpp"
#include "core/text.hpp"

namespace rota::detail {
namespace {

struct FactoryCall {
  const void* owner;
  const FactoryCall* outer;
};

constinit thread_local const FactoryCall* innermostCall = nullptr;

boost::thread callFactory(const ThreadFactory& factory, const FactoryCall& call,
                          std::function<void()>& body) {
  const ScopeExit restore([outer = std::exchange(innermostCall, &call)] { innermostCall = outer; });
  return factory(std::move(body));
}

/// A thread inherits from its starter, and whatever the factory sets must count for more. So if the
/// starter is the wrong one, the factory is called on a go-between that has the right traits.
boost::thread callFactoryAs(const ThreadTraits& traits, const ThreadFactory& factory,
                            const FactoryCall& call, std::function<void()>& body) {
  if (traits.matchThisThread()) {
    return callFactory(factory, call, body);
  }
  boost::thread made;
  std::optional<std::string> failure;
  boost::thread goBetween;
  try {
    goBetween = boost::thread([&] {
      traits.adopt();
      try {
        made = callFactory(factory, call, body);
      } catch (...) {
        failure = tryDescribe(caught());
      }
    });
  } catch (const std::exception&) {
    return callFactory(factory, call, body);  // The wrong traits are better than no worker.
  }
  goBetween.join();
  if (failure) {
    throw std::runtime_error(*failure);
  }
  return made;
}

}  // namespace

class ThreadLaunch::Handshake {
 public:
  /// On the new thread. Returns whether its body is wanted.
  bool checkIn() {
    std::unique_lock lock(mutex_);
    checkedIn_ = true;
    changed_.notify_all();
    changed_.wait(lock, [this] { return wanted_.has_value(); });
    return *wanted_;
  }

  bool awaitCheckIn(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, timeout, [this] { return checkedIn_; });
  }

  void answer(bool wanted) noexcept {
    {
      const std::lock_guard lock(mutex_);
      wanted_ = wanted;
    }
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;  // Guards the rest, and publishes to the new thread what its starter wrote.
  std::condition_variable changed_;
  bool checkedIn_ = false;
  std::optional<bool> wanted_;
};

ThreadLaunch::ThreadLaunch(const ThreadFactory& factory, const ThreadTraits& traits,
                           const void* owner, std::function<void()> body)
    : handshake_(std::make_shared<Handshake>()) {
  const NoInterruption quiet;
  std::function<void()> guarded = [handshake = handshake_, wanted = std::move(body)] {
    if (handshake->checkIn()) {
      wanted();
    }
  };
  try {
    thread_ = callFactoryAs(traits, factory, {owner, innermostCall}, guarded);
    if (!thread_.joinable()) {
      throw std::runtime_error("the thread factory returned no thread");
    }
    if (!isStock(factory)) {
      requireCheckIn();
    }
  } catch (...) {
    handshake_->answer(false);  // The factory may have started a thread before it failed.
    throw;
  }
}

/// Nothing can wait for "this thread calls the body, or ends", so it looks at each in turn. A
/// thread that does neither for a second is taken on trust: its factory may be holding it back on
/// purpose.
void ThreadLaunch::requireCheckIn() {
  using namespace std::chrono_literals;
  for (auto left = 1000ms; left > 0ms && !handshake_->awaitCheckIn(1ms); left -= 1ms) {
    if (thread_.try_join_for(boost::chrono::seconds(0))) {
      throw std::runtime_error("the thread factory's thread ended without calling the body");
    }
  }
}

ThreadLaunch::~ThreadLaunch() {
  handshake_->answer(accepted_);
  if (!accepted_) {
    thread_.detach();
  }
}

boost::thread ThreadLaunch::accept() noexcept {
  accepted_ = true;
  return std::move(thread_);
}

std::size_t ThreadLaunch::callsInProgress(const void* owner) noexcept {
  std::size_t count = 0;
  for (const FactoryCall* call = innermostCall; call != nullptr; call = call->outer) {
    count += call->owner == owner ? 1 : 0;
  }
  return count;
}

}  // namespace rota::detail
