#pragma once

#include <rota/future/detail/node.hpp>

#include <boost/smart_ptr/enable_shared_from_this.hpp>

#include <atomic>
#include <exception>
#include <memory>

namespace rota::detail {

/// An exception on its way through futures, rota's or Boost's. It keeps the exact object, and goes
/// to `onError` if nobody has read it by the time the last of them dies.
class Failure final : public BoostErrorBase, public boost::enable_shared_from_this<Failure> {
 public:
  /// `Cancelled` and `boost::thread_interrupted` give `cancellation()`.
  /// Blames `node`; with none, the failure is never reported.
  static FailurePtr of(const std::exception_ptr& error, const Node* node) noexcept;

  /// Allocates nothing, so that cancelling cannot fail.
  static FailurePtr cancellation() noexcept;

  /// A cancellation that nobody asked of `node`, and that is therefore reported if unread.
  static FailurePtr brokenOff(const Node& node) noexcept;

  Failure(void (*raise)(), bool isCancellation) noexcept
      : raise_(raise), isCancellation_(isCancellation), read_(true) {}
  Failure(std::exception_ptr error, const Node* node, bool isCancellation = false);
  Failure(const Failure&) = delete;
  Failure& operator=(const Failure&) = delete;
  ~Failure() override { reportIfUnread(); }

  [[noreturn]] void rethrow() const override;
  [[nodiscard]] const BoostErrorBase* clone() const override;

  [[nodiscard]] FailurePtr share() const noexcept;
  [[nodiscard]] bool isCancellation() const noexcept { return isCancellation_; }
  /// Does not count as reading it.
  [[nodiscard]] std::exception_ptr error() const noexcept;

  void dismiss() const noexcept { read_.store(true, std::memory_order_relaxed); }
  void reportIfUnread() const noexcept;

 private:
  void (*raise_)() = nullptr;  // In place of error_, for the failures that are never destroyed.
  bool isCancellation_ = false;
  std::exception_ptr error_;
  std::shared_ptr<ExecutorCore> origin_;
  TaskInfo info_;
  mutable std::atomic<bool> read_;  // Picks at most one reporter; orders nothing.
};

}  // namespace rota::detail
