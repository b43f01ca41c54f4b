// How rota calls an executor that a user wrote, and how that executor ends those calls.

#include <rota/core/detail/executor_core.hpp>
#include <rota/core/errors.hpp>
#include <rota/core/executor.hpp>

#include <algorithm>
#include <condition_variable>
#include <iterator>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/fork.hpp"

namespace rota {
namespace detail {
namespace {

// Guards foreign_ and detached_ of every Executor, and each ForeignCore that a child inherited.
constinit std::mutex foreignMutex;
[[maybe_unused]] const bool foreignSurvivesFork = holdAcrossFork<foreignMutex>();

}  // namespace

/// Stands for an executor that a user wrote, and rejects work once that is detached.
class ForeignCore final : public ExecutorCore {
 public:
  /// A null `target` is detached already. `name` is a literal.
  ForeignCore(Executor* target, const char* name) noexcept : name_(name), target_(target) {}

  ~ForeignCore() override { forgetParentsCalls(); }

  bool admit(Task& task, Admission how) override {
    const auto keepAlive = shared_from_this();  // The task may run inline and destroy the target.
    const Call call(*this);
    if (call.target == nullptr) {
      if (how == Admission::byPolicy) {
        throw RejectedExecution(name_, RejectedExecution::Reason::shutDown);
      }
      return false;
    }
    if (how == Admission::ifRoom) {
      return call.target->tryExecute(std::move(task));
    }
    call.target->execute(std::move(task));
    return true;
  }

  /// Lets no further call begin, and waits for those of other threads.
  void sever() noexcept {
    auto lock = lockCalls();
    target_ = nullptr;
    calls_.ended.wait(lock, [this] {
      return std::ranges::all_of(calls_.threads, [](std::thread::id caller) {
        return caller == std::this_thread::get_id();
      });
    });
  }

 private:
  /// The calls to the target that are in flight in one process.
  struct Calls {
    ForkWitness process;
    std::vector<std::thread::id> threads;  // One entry for each call, and calls can nest.
    std::condition_variable ended;
  };

  /// Keeps `sever` waiting while it lives, unless `target` is null.
  struct Call {
    explicit Call(ForeignCore& called) : core(called), target(called.beginCall()) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() {
      if (target != nullptr) {
        core.endCall();
      }
    }

    ForeignCore& core;
    Executor* const target;
  };

  Executor* beginCall() {
    const auto lock = lockCalls();
    if (target_ != nullptr) {
      calls_.threads.push_back(std::this_thread::get_id());
    }
    return target_;
  }

  void endCall() noexcept {
    const auto lock = lockCalls();
    auto& threads = calls_.threads;
    const auto own = std::find(threads.rbegin(), threads.rend(), std::this_thread::get_id());
    if (own != threads.rend()) {  // It is forgotten if the call forked, and this is the child.
      threads.erase(std::next(own).base());
    }
    calls_.ended.notify_all();
  }

  /// A child may find `mutex_` locked for ever, so it uses one that `fork()` leaves free.
  std::unique_lock<std::mutex> lockCalls() noexcept {
    std::unique_lock lock(born_.forked() ? foreignMutex : mutex_);
    forgetParentsCalls();
    return lock;
  }

  /// The parent's threads may have been changing the record, so it is replaced but not destroyed.
  void forgetParentsCalls() noexcept {
    if (calls_.process.forked()) {
      std::construct_at(&calls_);
    }
  }

  const char* const name_;
  const ForkWitness born_;
  std::mutex mutex_;  // Guards the rest, through lockCalls(). Never held during a call.
  Executor* target_;
  Calls calls_;
};

std::shared_ptr<ExecutorCore> foreignCoreOf(Executor& executor, const char* name) {
  const std::lock_guard lock(foreignMutex);
  if (!executor.foreign_) {
    executor.foreign_ =
        std::make_shared<ForeignCore>(executor.detached_ ? nullptr : &executor, name);
  }
  return executor.foreign_;
}

}  // namespace detail

void Executor::detach() noexcept {
  std::unique_lock lock(detail::foreignMutex);
  detached_ = true;
  const auto core = foreign_;
  lock.unlock();
  if (core) {
    core->sever();
  }
}

}  // namespace rota
