#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <utility>  // Before Asio, which forgets it in Boost 1.74.

#include <boost/asio/execution/context.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/query.hpp>

namespace rota::detail {

/// An `asyncGet` whose handler has not been posted.
class PendingGet {
 public:
  virtual ~PendingGet() = default;

  /// True for one caller, who must `release`: the future's continuation, or the dying context.
  [[nodiscard]] bool claim() noexcept { return !claimed_.exchange(true); }
  /// Lets go of everything that refers to the context.
  virtual void release() noexcept = 0;

 private:
  std::atomic<bool> claimed_{false};  // Picks the caller; the loser touches nothing.
};

/// The pending gets of one execution context. When that is destroyed so are their handlers, as for
/// Asio's own operations, and a future that finishes later has nothing to post to.
class PendingGets final : public boost::asio::execution_context::service {
 public:
  using key_type = PendingGets;

  explicit PendingGets(boost::asio::execution_context& owner) : service(owner) {}

  /// Null for an executor that has no context.
  template <class Target>
  static PendingGets* of(const Target& executor) {
    namespace asio = boost::asio;
    if constexpr (asio::can_query<const Target&, asio::execution::context_t>::value) {
      return &in(asio::query(executor, asio::execution::context));
    } else if constexpr (requires { in(executor.context()); }) {
      return &in(executor.context());
    } else {
      return nullptr;
    }
  }

  void add(std::shared_ptr<PendingGet> get) {
    const std::lock_guard lock(mutex_);
    gets_.insert(std::move(get));
  }

  /// After `release`. The context may be gone as soon as this returns.
  void remove(const std::shared_ptr<PendingGet>& get) noexcept {
    const std::lock_guard lock(mutex_);
    gets_.erase(get);
    removed_.notify_all();
  }

 private:
  static PendingGets& in(boost::asio::execution_context& context) {
    return boost::asio::use_service<PendingGets>(context);
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    while (!gets_.empty()) {
      const std::shared_ptr<PendingGet> get = *gets_.begin();
      if (get->claim()) {
        gets_.erase(get);
        lock.unlock();
        get->release();
        lock.lock();
      } else {
        removed_.wait(lock);  // Another thread is posting it, and needs the context until it has.
      }
    }
  }

  std::mutex mutex_;  // Guards gets_.
  std::condition_variable removed_;
  std::unordered_set<std::shared_ptr<PendingGet>> gets_;
};

}  // namespace rota::detail
