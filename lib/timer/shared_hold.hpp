#pragma once

#include <rota/pool/detail/hold.hpp>

#include <cstddef>
#include <utility>

#include "core/assert.hpp"

namespace rota::detail {

/// One hold for all the timers of a store, which that store's lock guards. It may be none.
///
/// What its members leave or return is for the caller to destroy, once it has let go of the lock.
class SharedHold {
 public:
  [[nodiscard]] bool isInUse() const noexcept { return users_ > 0; }

  /// The first to join gives up its `own`. For the others that may be null.
  void join(Hold* own) noexcept {
    ROTA_ASSERT(own != nullptr || isInUse());
    if (users_++ == 0) {
      hold_ = std::move(*own);
    }
  }
  /// The last to leave gets the hold.
  [[nodiscard]] Hold leave() noexcept {
    ROTA_ASSERT(isInUse());
    return --users_ == 0 ? std::move(hold_) : Hold();
  }
  [[nodiscard]] Hold leaveWithOwn() noexcept {
    Hold last = leave();
    return last ? std::move(last) : hold_.another();
  }

 private:
  Hold hold_;
  std::size_t users_ = 0;
};

}  // namespace rota::detail
