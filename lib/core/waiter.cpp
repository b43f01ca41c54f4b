#include "core/waiter.hpp"

#include <utility>

#include "core/assert.hpp"
#include "core/task_frame.hpp"

namespace rota::detail {
namespace {

constinit thread_local WaitObserver* innermostObserver = nullptr;

}  // namespace

WaitObserver::WaitObserver() noexcept : outer_(std::exchange(innermostObserver, this)) {}

WaitObserver::~WaitObserver() {
  ROTA_ASSERT(innermostObserver == this);
  innermostObserver = outer_;
}

Waiting::Waiting(WaitKind kind) noexcept : observers_(std::exchange(innermostObserver, nullptr)) {
  if (TaskFrame::isUnwinding()) {
    quiet_.emplace();
  }
  for (WaitObserver* observer = observers_; observer != nullptr; observer = observer->outer_) {
    observer->waitBegins(kind);
  }
}

Waiting::~Waiting() {
  ROTA_ASSERT(innermostObserver == nullptr);
  innermostObserver = observers_;
  for (WaitObserver* observer = observers_; observer != nullptr; observer = observer->outer_) {
    observer->waitEnds();
  }
}

}  // namespace rota::detail
