#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

namespace rota::detail {

/// A static that is never destroyed, so that static executors and stray threads can use it at exit.
template <class T>
class Immortal {
 public:
  template <class... Args>
  explicit Immortal(Args&&... args)
      : object_(::new(storage_.data()) T(std::forward<Args>(args)...)) {}

  T& operator*() const noexcept { return *object_; }
  T* operator->() const noexcept { return object_; }

 private:
  alignas(T) std::array<std::byte, sizeof(T)> storage_{};
  T* object_;
};

}  // namespace rota::detail
