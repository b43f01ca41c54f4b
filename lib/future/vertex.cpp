#include <rota/future/detail/vertex.hpp>

#include <limits>
#include <utility>

#include "core/assert.hpp"

namespace rota::detail {

bool Vertex::addListener(const BoostLock& locked, Link& link) noexcept {
  ROTA_ASSERT(locked.owns_lock() && link.listener);
  link.next = hasStopped() ? nullptr : std::exchange(listeners_, &link);
  return !hasStopped();
}

Shedding Vertex::addSource(const BoostLock& locked) noexcept {
  ROTA_ASSERT(locked.owns_lock() && active_ > 0);
  ++active_;
  return shedding_;
}

void Vertex::shed(const BoostLock& locked, Shedding how) noexcept {
  ROTA_ASSERT(locked.owns_lock() && how != Shedding::none);
  shedding_ = how;
}

void Vertex::markReturned(const BoostLock& locked) noexcept {
  ROTA_ASSERT(locked.owns_lock() && !returned_ && active_ > 0 && pins_ > 0);
  returned_ = true;
  --active_;
}

bool Vertex::stopIfLone(const BoostLock& locked) noexcept {
  if (listeners_ != nullptr || active_ != 1 || pins_ != 1) {
    return false;
  }
  markReturned(locked);
  pins_ = 0;
  return true;
}

void Vertex::pin(const BoostLock& locked) noexcept {
  ROTA_ASSERT(locked.owns_lock() && !hasStopped());
  ROTA_ASSERT(pins_ < std::numeric_limits<decltype(pins_)>::max());
  ++pins_;
}

std::optional<Link*> Vertex::unpin(const BoostLock& locked) noexcept {
  ROTA_ASSERT(locked.owns_lock() && pins_ > 0);
  --pins_;
  return detachIfStopped();
}

std::optional<Link*> Vertex::sourceStopped(const BoostLock& locked) noexcept {
  ROTA_ASSERT(locked.owns_lock() && active_ > (returned_ ? 0U : 1U));
  --active_;
  return detachIfStopped();
}

std::optional<Link*> Vertex::detachIfStopped() noexcept {
  return hasStopped() ? std::optional(std::exchange(listeners_, nullptr)) : std::nullopt;
}

}  // namespace rota::detail
