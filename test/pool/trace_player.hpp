#pragma once

#include <rota/service/thread_pool_executor.hpp>

#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>

#include "support/waiting.hpp"

namespace rota::test {

/// Plays the steps of one scenario that was recorded from the JDK's ThreadPoolExecutor, and
/// describes the pool in the recording's words.
///
/// Task N waits at an interruption point until `finish N` or `fail N`. If interrupted it notes that
/// and returns, and on the submitting thread it returns at once.
class TracePlayer {
 public:
  using QueueKind = WorkQueue (*)(Size);

  /// `header` reads "pool seed=1 core=1 max=2 queue=unbounded policy=abort".
  TracePlayer(const std::string& header, QueueKind kind) : pool_(optionsOf(header, kind)) {}
  TracePlayer(const TracePlayer&) = delete;
  TracePlayer& operator=(const TracePlayer&) = delete;
  ~TracePlayer() { pool_.shutdownNow(); }

  std::string play(const std::string& step) {
    std::string verb;
    int number = 0;
    std::istringstream(step) >> verb >> number;
    try {
      return perform(verb, number);
    } catch (const RejectedExecution&) {
      return "rejected";
    } catch (const std::invalid_argument&) {
      return "invalid";
    }
  }

  std::string state() {
    const char* const unfinished = pool_.isShutdown() ? "shutdown" : "running";
    std::ostringstream text;
    text << "state=" << (pool_.isTerminated() ? "terminated" : unfinished)
         << " pool=" << pool_.getPoolSize() << " active=" << pool_.getActiveCount()
         << " queued=" << pool_.getQueue().size() << " completed=" << pool_.getCompletedTaskCount()
         << " largest=" << pool_.getLargestPoolSize() << " running=" << listed(running_)
         << " interrupted=" << listed(interrupted_) << " futures=" << (futures_.empty() ? "-" : "");
    for (const auto& [id, future] : futures_) {
      text << letterOf(future);
    }
    return text.str();
  }

 private:
  struct Cue {
    Gate gate;
    bool fail = false;  // Written before the gate opens.
  };

  static ThreadPoolOptions optionsOf(const std::string& header, QueueKind kind) {
    const auto field = [&header](const std::string& name) {
      const std::size_t start = header.find(' ' + name + '=') + name.size() + 2;
      return header.substr(start, header.find(' ', start) - start);
    };
    const std::map<std::string, RejectionPolicy> policies{
        {"abort", RejectionPolicy::abort()},
        {"caller-runs", RejectionPolicy::callerRuns()},
        {"discard", RejectionPolicy::discard()},
        {"discard-oldest", RejectionPolicy::discardOldest()}};
    const std::string queue = field("queue");
    return {.corePoolSize = std::stoi(field("core")),
            .maximumPoolSize = std::stoi(field("max")),
            .keepAlive = std::chrono::hours(1),
            .queue = queue == "handoff"
                         ? WorkQueue::handoff()
                         : kind(queue == "unbounded" ? WorkQueue::unbounded : std::stoul(queue)),
            .rejection = policies.at(field("policy")),
            .onError = [](const std::exception_ptr&, const TaskInfo&) {}};
  }

  static std::string said(bool answer) { return answer ? "true" : "false"; }

  static char letterOf(const Future<void>& future) {
    if (!future.isDone()) {
      return 'p';
    }
    if (future.isCancelled()) {
      return 'c';
    }
    return future.has_exception() ? 'e' : 'v';
  }

  std::string perform(const std::string& verb, int number) {
    if (verb == "execute" || verb == "submit") {
      return add(number, verb == "submit");
    }
    if (verb == "cancel" || verb == "interrupt") {
      const bool cancelled = futures_.at(number).cancel(verb == "interrupt");
      pool_.purge();
      return said(cancelled);
    }
    if (verb == "prestart-one") {
      return said(pool_.prestartCoreThread());
    }
    if (verb == "prestart-all") {
      return std::to_string(pool_.prestartAllCoreThreads());
    }
    if (verb == "shutdown-now") {
      return std::to_string(pool_.shutdownNow().size());
    }
    if (verb == "finish" || verb == "fail") {
      cues_.at(number).fail = verb == "fail";
      cues_.at(number).gate.open();
    } else if (verb == "core") {
      pool_.setCorePoolSize(number);
    } else if (verb == "max") {
      pool_.setMaximumPoolSize(number);
    } else if (verb == "shutdown") {
      pool_.shutdown();
    } else {
      return "an unknown step";
    }
    return "ok";
  }

  std::string add(int id, bool withFuture) {
    const auto task = [this, id, &cue = cues_[id]] { act(id, cue); };
    ranOnCaller_ = false;
    if (withFuture) {
      futures_.emplace(id, pool_.submit(task));
    } else {
      pool_.execute(task);
    }
    return ranOnCaller_ ? "caller" : "ok";
  }

  void act(int id, Cue& cue) {
    if (std::this_thread::get_id() == driver_) {
      ranOnCaller_ = true;
      return;
    }
    std::unique_lock lock(mutex_);
    running_.insert(id);
    lock.unlock();
    bool interrupted = false;
    try {
      cue.gate.pass();
    } catch (const boost::thread_interrupted&) {
      interrupted = true;
    }
    lock.lock();
    running_.erase(id);
    if (interrupted) {
      interrupted_.insert(id);
    } else if (cue.fail) {
      throw std::runtime_error("told to fail");
    }
  }

  std::string listed(const std::set<int>& ids) {
    const std::lock_guard lock(mutex_);
    std::string text;
    for (const int id : ids) {
      text += (text.empty() ? "" : ",") + std::to_string(id);
    }
    return text.empty() ? "-" : text;
  }

  const std::thread::id driver_ = std::this_thread::get_id();
  bool ranOnCaller_ = false;
  std::map<int, Cue> cues_;
  std::map<int, Future<void>> futures_;

  std::mutex mutex_;  // Guards the two sets.
  std::set<int> running_;
  std::set<int> interrupted_;

  ThreadPoolExecutor pool_;
};

}  // namespace rota::test
