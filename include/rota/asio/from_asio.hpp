#pragma once

#include <rota/asio/detail/report.hpp>
#include <rota/core/errors.hpp>
#include <rota/core/executor.hpp>

#include <atomic>
#include <concepts>
#include <memory>
#include <stdexcept>
#include <utility>  // Before Asio, which forgets it in Boost 1.74.

#include <boost/asio/execution/executor.hpp>
#include <boost/asio/is_executor.hpp>
#include <boost/asio/post.hpp>

namespace rota {
namespace detail {

template <class T>
concept ExecutorOfAsio =
    !std::derived_from<T, Executor> &&
    (boost::asio::execution::is_executor<T>::value || boost::asio::is_executor<T>::value);

/// Passes tasks to Asio until its owner is gone.
class PostingCore : public ExecutorCore {
 public:
  bool admit(Task& task, Admission how) final {
    if (owned_.load()) {
      post(std::move(task));
      return true;
    }
    if (how == Admission::byPolicy) {
      throw RejectedExecution("fromAsio", RejectedExecution::Reason::shutDown);
    }
    return false;
  }

  void disown() noexcept { owned_.store(false); }

 private:
  virtual void post(Task task) = 0;

  std::atomic<bool> owned_{true};  // Publishes nothing else.
};

template <class Target>
class PostingCoreFor final : public PostingCore {
 public:
  explicit PostingCoreFor(Target target) : target_(std::move(target)) {}

 private:
  void post(Task task) override {
    const auto keepAlive = shared_from_this();  // The task may destroy the owner meanwhile.
    boost::asio::post(target_, [posted = std::move(task)] {
      try {
        posted();
      } catch (...) {
        reportCaught(nullptr);
      }
    });
  }

  Target target_;
};

}  // namespace detail

/// An executor of Asio's as one of rota's, for continuations, scopes and serial executors.
///
/// Tasks are posted, never run inline. What one throws goes to its future or to standard error, not
/// out of `run()`. One that Asio destroys unrun cancels its future.
///
/// Once this object is gone its work is rejected, so destroy it before the `io_context`. It does
/// not keep `run()` from returning. A moved-from one throws `std::logic_error`.
class FromAsio final : public Executor {
 public:
  template <detail::ExecutorOfAsio Target>
  explicit FromAsio(Target executor)
      : core_(std::make_shared<detail::PostingCoreFor<Target>>(std::move(executor))) {}

  FromAsio(FromAsio&&) noexcept = default;

  FromAsio& operator=(FromAsio&& other) noexcept {
    FromAsio(std::move(other)).core_.swap(core_);
    return *this;
  }

  ~FromAsio() override {
    if (core_) {
      core_->disown();
    }
  }

  using Executor::execute;
  void execute(Task task) override { sharedCore()->execute(std::move(task)); }

 private:
  std::shared_ptr<detail::ExecutorCore> sharedCore() override {
    if (!core_) {
      throw std::logic_error("this executor has been moved from");
    }
    return core_;
  }

  std::shared_ptr<detail::PostingCore> core_;
};

template <detail::ExecutorOfAsio Target>
[[nodiscard]] FromAsio fromAsio(Target executor) {
  return FromAsio(std::move(executor));
}

}  // namespace rota
