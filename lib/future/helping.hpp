#pragma once

#include <rota/future/detail/node.hpp>

#include "core/parker.hpp"

namespace rota::detail {

/// Something that a thread waits for, and that tasks stand behind.
class Awaited {
 public:
  Awaited(const Awaited&) = delete;
  Awaited& operator=(const Awaited&) = delete;

  [[nodiscard]] virtual bool isOver() = 0;

  /// One of those tasks that is in the queue of `pool`, which may be null; null if none is.
  [[nodiscard]] virtual NodePtr nextQueuedIn(const ExecutorCore* pool) = 0;

 protected:
  Awaited() noexcept = default;
  ~Awaited() = default;
};

/// Waits until `awaited` is over. A worker meanwhile runs those of its tasks that no other worker
/// is free to take. The caller sees to it that `parker` is unparked when either answer may have
/// changed.
void awaitHelping(Awaited& awaited, Parker& parker);

}  // namespace rota::detail
