#include "future/failure.hpp"

#include <rota/core/errors.hpp>

#include <boost/smart_ptr/make_shared_object.hpp>

#include <type_traits>

#include "core/environment.hpp"
#include "core/immortal.hpp"

namespace rota::detail {
namespace {

template <class Exception>
FailurePtr lasting() noexcept {
  static const Immortal<Failure> failure(
      +[] { throw Exception(); }, std::is_same_v<Exception, Cancelled>);
  return {FailurePtr(), &*failure};
}

// At load, so that no fork() finds them half made.
[[maybe_unused]] const bool lastingAtLoad = lasting<Cancelled>() && lasting<std::bad_alloc>();

bool meansCancelled(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const Cancelled&) {
    return true;
  } catch (const boost::thread_interrupted&) {
    return true;  // Rethrown as it is, it would silently end the thread that calls get().
  } catch (...) {
    return false;
  }
}

}  // namespace

FailurePtr Failure::of(const std::exception_ptr& error, const Node* node) noexcept {
  if (meansCancelled(error)) {
    return cancellation();
  }
  try {
    return boost::make_shared<Failure>(error, node);
  } catch (const std::bad_alloc&) {
    if (node != nullptr) {
      node->environment().report(error, node);
    }
    return lasting<std::bad_alloc>();
  }
}

FailurePtr Failure::cancellation() noexcept {
  return lasting<Cancelled>();
}

FailurePtr Failure::brokenOff(const Node& node) noexcept {
  try {
    return boost::make_shared<Failure>(std::make_exception_ptr(Cancelled()), &node, true);
  } catch (const std::bad_alloc&) {
    node.environment().report(cancellation()->error(), &node);
    return cancellation();
  }
}

Failure::Failure(std::exception_ptr error, const Node* node, bool isCancellation)
    : isCancellation_(isCancellation),
      error_(std::move(error)),  // NOLINT(bugprone-throw-keyword-missing): it is being kept.
      read_(node == nullptr) {
  if (node != nullptr) {
    origin_ = node->origin();
    info_ = node->environment().infoFor(node);
  }
}

void Failure::rethrow() const {
  if (raise_ != nullptr) {
    raise_();
  }
  dismiss();
  std::rethrow_exception(error_);
}

const BoostErrorBase* Failure::clone() const {
  return new Failure(error(), nullptr);
}

FailurePtr Failure::share() const noexcept {
  return {weak_from_this().lock(), this};
}

std::exception_ptr Failure::error() const noexcept {
  try {
    if (raise_ != nullptr) {
      raise_();
    }
    return error_;
  } catch (...) {
    return std::current_exception();
  }
}

void Failure::reportIfUnread() const noexcept {
  if (!read_.load(std::memory_order_relaxed) && !read_.exchange(true, std::memory_order_relaxed)) {
    (origin_ ? origin_->environment() : Environment::plain()).report(error_, info_);
  }
}

}  // namespace rota::detail
