#pragma once

#include <exception>

#include "core/environment.hpp"

namespace rota::detail {

/// What `decorate` made of a future's callable, and what the callable did inside it.
class Decoration {
 public:
  template <class Callable>
  Decoration(const Environment& environment, Callable callable)
      : wrapper_(environment.decorated([this, callable] {
          called_ = true;
          try {
            callable();
            thrown_ = nullptr;
          } catch (...) {
            thrown_ = caught();
            throw;
          }
        })) {}

  /// Throws what the callable threw, even if the wrapper has swallowed that.
  void operator()() const {
    wrapper_();
    if (thrown_) {
      std::rethrow_exception(thrown_);
    }
  }

  [[nodiscard]] bool hasCalled() const noexcept { return called_; }

 private:
  bool called_ = false;
  std::exception_ptr thrown_;
  const Task wrapper_;
};

}  // namespace rota::detail
