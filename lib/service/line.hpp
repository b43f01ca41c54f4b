#pragma once

#include <boost/smart_ptr/enable_shared_from_this.hpp>

#include <atomic>
#include <memory>
#include <vector>

#include "core/mutex.hpp"
#include "service/group.hpp"
#include "service/roster.hpp"

namespace rota::detail {

/// The tasks of a serial executor. The first has the turn, and is the only one that the target
/// knows of. Each of the others keeps its ticket here until all those ahead of it have returned.
class Line final : public Membership {
 public:
  struct Place final : Member, boost::enable_shared_from_this<Place> {
    explicit Place(std::shared_ptr<Line> of) noexcept : line(std::move(of)) { inLine = true; }

    void sourceReturned(Link& /*link*/) noexcept override { line->leave(*this); }
    // Its target has stopped, so those behind can only be rejected, and need not wait for that.
    void sourceHandedBack(Link& /*link*/) noexcept override { line->leave(*this); }
    NodePtr aheadOf(Link& /*link*/) noexcept override { return line->aheadOf(*this); }

    const std::shared_ptr<Line> line;
    Task ticket;  ///< Guarded by the line's mutex.
  };

  enum class Entry { hasTheTurn, waits, shutDown, shutDownBeneath, unwanted };

  explicit Line(std::shared_ptr<ExecutorCore> target) noexcept : Membership(std::move(target)) {}

  /// Moves from `ticket` if the task waits.
  [[nodiscard]] Entry enter(Place& place, Task& ticket, Admission how) noexcept;
  void leave(Place& place) noexcept;
  /// Shuts down, cancels the task that has the turn, and returns the others.
  [[nodiscard]] std::vector<Task> stop();
  [[nodiscard]] bool isStopped() const noexcept { return stopped_.load(); }

  void shutdown() noexcept override;
  [[nodiscard]] bool isShutdown() noexcept override;
  [[nodiscard]] bool isClosed() noexcept override { return isShutdown(); }
  [[nodiscard]] bool isEmpty() noexcept override;
  [[nodiscard]] bool thisThreadIsInside() noexcept override;
  [[nodiscard]] bool isHeldUpByThisThread() noexcept override;
  [[nodiscard]] NodePtr blockerAfter(Cursor& cursor) noexcept override;

 private:
  [[nodiscard]] NodePtr aheadOf(const Place& place) noexcept;
  void passOnTheTurn() noexcept;

  Mutex mutex_;  // Taken before that of a group beneath it.
  Roster<Place> places_ ROTA_GUARDED_BY(mutex_);
  bool shutDown_ ROTA_GUARDED_BY(mutex_) = false;
  std::atomic<bool> stopped_{false};  // Written under the mutex. Tasks are cancelled as they come.
};

}  // namespace rota::detail
