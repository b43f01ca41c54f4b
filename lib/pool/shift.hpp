#pragma once

#include <optional>

#include "pool/fork_host.hpp"
#include "pool/lookout.hpp"
#include "pool/parts.hpp"
#include "pool/runner.hpp"

namespace rota::detail {

/// One worker's time on duty: it takes work, runs it, searches, sleeps and retires. Lives on that
/// worker's stack. `IdleWorkers` has the argument that no wake-up is lost.
class Shift {
 public:
  Shift(PoolParts& pool, const Runner& runner, Recruiter recruiter, Worker& worker) noexcept;
  Shift(const Shift&) = delete;
  Shift& operator=(const Shift&) = delete;
  ~Shift();

  /// Null unless the calling thread is a worker on duty.
  [[nodiscard]] static Shift* current() noexcept { return instance; }

  /// Returns once the worker has retired.
  void work() noexcept;

  [[nodiscard]] const PoolParts& pool() const noexcept { return pool_; }
  [[nodiscard]] Worker& worker() const noexcept { return worker_; }
  [[nodiscard]] bool belongsTo(const PoolParts& pool) const noexcept { return &pool == &pool_; }
  [[nodiscard]] bool isSearching() const noexcept { return !worker_.busy.load(); }
  [[nodiscard]] const TaskQueue& queue() const noexcept { return pool_.work; }

  /// Runs a task out of that queue, for a task of this worker's that waits on it. Returns false if
  /// it leaves the task there, for a free worker or for `resume`.
  bool runForWaiter(TaskControl& task);
  [[nodiscard]] bool leavesTasksToOthers() noexcept;
  /// Notified whenever that answer may have changed.
  [[nodiscard]] Signal& noneFree() const noexcept { return pool_.noneFree; }

  /// For a task of this worker's that forks. It lasts until the worker next runs out of work.
  [[nodiscard]] const ForkHost& forkHost() noexcept;

 private:
  enum class Rested { toSearch, forChore, retired };
  struct Nap {
    std::optional<Duration> length;  ///< Its keep-alive, or a watch.
    bool isWatch = false;
    bool takesChores = false;
  };

  bool look(Task& task) noexcept;
  bool steal() noexcept;
  bool search(Task& task) noexcept;
  bool spinForWork(Task& task) noexcept;
  [[nodiscard]] std::uint64_t runSinceLastSpin() noexcept;
  void endSearch() noexcept;
  Rested rest() noexcept;
  std::optional<Nap> lieDown(Decision& decision) noexcept;
  [[nodiscard]] bool shouldKeepWatch(const Decision& decision) noexcept;
  bool sleep(std::optional<Duration> length) noexcept;
  [[nodiscard]] bool isSpare(const Decision& decision) const noexcept;
  [[nodiscard]] bool mayTimeOut(const Decision& decision) const noexcept;
  bool tryRetire(Decision& decision, bool timedOut) noexcept;

  static constinit thread_local Shift* instance;

  PoolParts& pool_;
  const Runner& runner_;
  const Recruiter recruiter_;
  Worker& worker_;
  ForkBoard::Thief thief_{.number = worker_.index};
  StolenFork* stolen_ = nullptr;
  std::optional<ForkHost> forkHost_;
  Spinner spinner_;
  Lookout lookout_;
  std::uint64_t completedAtLastSpin_ = 0;
  bool lastWasBare_ = false;  // The last task that it took had no control.
};

}  // namespace rota::detail
