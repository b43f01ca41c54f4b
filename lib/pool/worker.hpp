#pragma once

#include <rota/core/detail/task_control.hpp>
#include <rota/core/task.hpp>

#include <boost/intrusive/list_hook.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "core/parker.hpp"
#include "core/spin.hpp"
#include "core/thread_context.hpp"
#include "pool/tally.hpp"

namespace rota::detail {

class Pool;

/// One thread of a pool. Fields are grouped by who may touch them.
struct Worker : boost::intrusive::list_base_hook<>, std::enable_shared_from_this<Worker> {
  Worker(std::string nameSuffix, Activity* activity)
      : suffix(std::move(nameSuffix)), parker(activity) {}

  /// Ends its sleep. Called once by whoever took it off the idle stack, with no lock held.
  void signal() noexcept {
    signalled.store(true, std::memory_order_release);
    parker.unpark();
  }

  const std::string suffix;  ///< "-1", "-2", ...
  const std::thread::id starter = std::this_thread::get_id();

  // Guarded by the pool's mutex, as is the hook for the idle stack.
  boost::thread thread;  ///< Not joinable until the factory has returned.

  // From the thread that starts or wakes the worker. The release in signal() publishes the mailbox,
  // and pairs with the acquire in Pool::sleep().
  std::shared_ptr<Pool> pool;
  Task mailbox;
  std::atomic<bool> signalled{false};
  Parker parker;

  // Written by the worker alone, except that whoever starts or hires it marks it busy. One that is
  // not busy counts among the idle workers. Releasing `busy` publishes the tally to stats().
  alignas(cacheLine) std::atomic<bool> busy{false};
  Tally tally;
  Spinner spinner;

  /// What `workers()` shows. A task with no name, priority or timing leaves it alone.
  struct Current {
    const TaskControl* task = nullptr;
    TimePoint since = never;
  };
  std::mutex currentMutex;  ///< Guards writes of `current`, and keeps its task alive for readers.
  Current current;
};

}  // namespace rota::detail
