#pragma once

#include <rota/core/detail/task_control.hpp>
#include <rota/core/task.hpp>

#include <boost/intrusive/list_hook.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "core/doing.hpp"
#include "core/parker.hpp"
#include "core/spin.hpp"
#include "core/task_access.hpp"
#include "core/thread_context.hpp"
#include "pool/tally.hpp"

namespace rota::detail {

/// What others can reach of one thread of a pool; the rest is in its `Shift`. Fields are grouped by
/// who may touch them.
struct Worker : boost::intrusive::list_base_hook<>, std::enable_shared_from_this<Worker> {
  Worker(std::string nameSuffix, Activity* activity)
      : suffix(std::move(nameSuffix)), parker(activity) {}

  /// Gives it a task past the queue, with no lock held, before it is signalled or let start.
  void deliver(Task& task) noexcept {
    if (TaskControl* control = controlOf(task)) {
      control->assign();
    }
    mailbox = std::move(task);
  }

  /// Ends its sleep. Called once by whoever took it off the idle stack, with no lock held.
  void signal() noexcept {
    signalled.store(true, std::memory_order_release);
    parker.unpark();
  }

  const std::string suffix;  ///< "-1", "-2", ...

  // Guarded by the pool's mutex, as is the hook for the idle stack.
  std::size_t index = 0;  ///< Its slot in the crew, for as long as it is there.
  boost::thread thread;
  std::uint64_t completedAtLastRest = 0;

  // From the thread that starts or wakes the worker. The release in signal() publishes the mailbox,
  // and pairs with the acquire in Shift::sleep().
  std::shared_ptr<Worker> nextToWake;
  Task mailbox;
  std::atomic<bool> signalled{false};
  Parker parker;

  // Written by the worker alone, except that whoever starts or hires it marks it busy. One that is
  // not busy counts among the idle workers. Releasing `busy` publishes the tally to stats().
  alignas(cacheLine) std::atomic<bool> busy{false};
  Tally tally;

  Figure<int> coroutines;  ///< Those that it is running, one inside another.
  Figure<int> unshown;     ///< Waiting tasks that are beneath its first `Doing`.
  Doings doings;
};

}  // namespace rota::detail
