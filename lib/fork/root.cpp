#include "fork/root.hpp"

#include <rota/core/errors.hpp>

#include <functional>
#include <optional>
#include <thread>

#include "core/chaos.hpp"
#include "core/interruption.hpp"
#include "fork/strand.hpp"
#include "fork/tree.hpp"
#include "pool/pool.hpp"
#include "pool/shift.hpp"
#include "service/common_pool.hpp"

namespace rota::detail {
namespace {

/// While it lives, thieves and stops can find a tree.
class Posting {
 public:
  /// Either may be null.
  Posting(ForkTree& tree, const ForkHost* host, TaskFrame* task) noexcept
      : tree_(tree), host_(host), task_(task) {
    if (host_ != nullptr) {
      host_->seat.post(tree_);
    }
    if (task_ != nullptr) {
      task_->setFollower(&tree_);
    }
  }
  Posting(const Posting&) = delete;
  Posting& operator=(const Posting&) = delete;
  ~Posting() {
    if (task_ != nullptr) {
      task_->setFollower(nullptr);
    }
    if (host_ != nullptr) {
      host_->seat.withdraw(tree_);
    }
  }

 private:
  ForkTree& tree_;
  const ForkHost* const host_;
  TaskFrame* const task_;
};

/// A thread's stay at the common pool, for one outermost call.
class Guest {
 public:
  Guest() noexcept = default;
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;
  ~Guest() {
    if (host_) {
      const Recruiter recruiter = host_->recruiter;
      host_.reset();
      recruiter.guestLeft();
    }
  }

  const ForkHost& enter(Pool& common) noexcept {
    return host_.emplace(common.recruiter(), ForkBoard::User::guest,
                         std::hash<std::thread::id>()(std::this_thread::get_id()));
  }

 private:
  std::optional<ForkHost> host_;
};

/// Null if the calling thread must run alone.
const ForkHost* findHost(Guest& asGuest) noexcept {
  if (Shift* const shift = Shift::current()) {
    return shift->pool().birth.forked() ? nullptr : &shift->forkHost();
  }
  Pool* const common = commonPoolForGuests();
  return common != nullptr ? &asGuest.enter(*common) : nullptr;
}

const Environment& environmentOfCaller() noexcept {
  const TaskFrame* const frame = TaskFrame::current();
  if (frame != nullptr && &frame->environment() != &Environment::plain()) {
    return frame->environment();
  }
  return Shift::current() != nullptr ? Shift::current()->pool().environment : Environment::plain();
}

void growTree(FunctionRef<void(ForkChain&)> body, bool follows, TaskFrame* task) {
  Guest asGuest;
  const ForkHost* const host = findHost(asGuest);
  const ThreadContext* const thread = ThreadContext::current();
  StopState noTaskStop;
  const std::stop_token noPoolStop;
  ForkTree tree({.environment = environmentOfCaller(),
                 .callers = Callers::ofThisThread(),
                 .taskStop = task != nullptr ? task->stopState() : noTaskStop,
                 .poolStop = follows && thread != nullptr ? thread->stopToken() : noPoolStop,
                 .recruiter = host != nullptr ? &host->recruiter : nullptr,
                 .interruptible = follows && (thread == nullptr || !NoInterruption::isInForce())});
  Strand& root = tree.root();
  chaos();
  const Posting posting(tree, host, task);
  if (root.stopRequested()) {  // A stop that came before has not found the tree.
    throw Cancelled();
  }
  root.run([&] { body(root); });
}

}  // namespace

void callAsRoot(FunctionRef<void(ForkChain&)> body, OuterStop outerStop) {
  // In the child of a fork() nobody is left to stop a worker, and its pool's locks may be held.
  const bool follows = outerStop == OuterStop::followed &&
                       (Shift::current() == nullptr || !Shift::current()->pool().birth.forked());
  TaskFrame* const task = follows ? TaskFrame::current() : nullptr;
  const auto throwIfTaskStopped = [task] {
    if (task != nullptr && task->stopRequested()) {
      task->forgoInterrupt();
      throw Cancelled();
    }
  };
  try {
    growTree(body, follows, task);
  } catch (...) {
    throwIfTaskStopped();
    throw;
  }
  throwIfTaskStopped();
}

}  // namespace rota::detail
