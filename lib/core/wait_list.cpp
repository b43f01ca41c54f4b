#include <rota/core/detail/wait_list.hpp>

#include "core/assert.hpp"

namespace rota::detail {

bool WaitList::hasOneOf(const void* owner) const noexcept {
  const Watcher* watcher = first_.load();
  while (watcher != nullptr && watcher->owner_ != owner) {
    watcher = watcher->next_;
  }
  return watcher != nullptr;
}

void WaitList::add(Watcher& watcher) noexcept {
  ROTA_ASSERT(watcher.previous_ == nullptr && first_.load() != &watcher);
  watcher.next_ = first_.load();
  if (watcher.next_ != nullptr) {
    watcher.next_->previous_ = &watcher;
  }
  first_.store(&watcher);
}

void WaitList::remove(Watcher& watcher) noexcept {
  if (watcher.next_ != nullptr) {
    watcher.next_->previous_ = watcher.previous_;
  }
  if (watcher.previous_ != nullptr) {
    watcher.previous_->next_ = watcher.next_;
  } else {
    ROTA_ASSERT(first_.load() == &watcher);
    first_.store(watcher.next_);
  }
  watcher.previous_ = nullptr;
}

void WaitList::notifyAll() const noexcept {
  for (Watcher* watcher = first_.load(); watcher != nullptr; watcher = watcher->next_) {
    watcher->alert();
  }
}

}  // namespace rota::detail
