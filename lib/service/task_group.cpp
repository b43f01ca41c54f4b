#include "service/task_group.hpp"

#include <rota/core/errors.hpp>
#include <rota/future/detail/task_state.hpp>
#include <rota/service/serial_executor.hpp>
#include <rota/service/task_scope.hpp>

#include <iterator>

#include "core/environment.hpp"
#include "core/scope_exit.hpp"
#include "core/task_access.hpp"
#include "future/agenda.hpp"
#include "future/failure.hpp"

namespace rota {
namespace detail {
namespace {

/// A node for a task that came with no future, so that it can be tracked and cancelled.
class Wrapped final : public State<void> {
 public:
  using State::State;

  Task task;

 private:
  void invoke() override { task(); }
  void discardCallable() noexcept override { task = nullptr; }
};

boost::shared_ptr<Wrapped> wrap(std::shared_ptr<ExecutorCore> group, const Task& task) {
  auto wrapped = makeState<Wrapped>(std::move(group));
  if (const TaskControl* label = controlOf(task)) {
    wrapped->setOptions({.name = std::string(label->name()), .priority = label->priority()});
  }
  wrapped->decorate();
  wrapped->abandon();
  return wrapped;
}

/// Answers for a target that is shut down, whose own rejection policy might run a task out of turn.
class Refuser final : public ExecutorCore {
 public:
  explicit Refuser(const ExecutorCore& target) noexcept : target_(target) {}

  bool admit(Task& /*task*/, Admission how) override {
    if (how == Admission::byPolicy) {
      throw RejectedExecution(target_.environment().name, RejectedExecution::Reason::shutDown);
    }
    return false;
  }

 private:
  const ExecutorCore& target_;
};

}  // namespace

TaskGroup::TaskGroup(std::shared_ptr<ExecutorCore> target, Kind kind)
    : target_(std::move(target)), kind_(kind) {}

void TaskGroup::followCallingTask() {
  onParentCancelled_.emplace(this_task::stopToken(), Prune{this});
}

void TaskGroup::Prune::operator()() const noexcept {
  // What a cancellation destroys may own the scope.
  const auto keepAlive = group->weak_from_this().lock();
  group->cancelAll();
}

TaskGroup::Lock TaskGroup::locked() const {
  birth_.requireSameProcess(environment().name);
  return Lock(mutex_);
}

bool TaskGroup::admit(Task& task, Admission how) {
  if (birth_.forked()) {
    return refuses(how, RejectedExecution::Reason::forked);
  }
  const auto entry = boost::make_shared<Entry>();
  entry->group = std::static_pointer_cast<TaskGroup>(shared_from_this());
  const auto wrapped = callableOf(task) != nullptr ? wrap(entry->group, task) : nullptr;
  entry->source = wrapped ? wrapped : static_cast<Node*>(controlOf(task))->self();
  Node& node = *entry->source;
  node.markLaunched();
  Task ticket = std::exchange(task, nullptr);
  if (wrapped) {
    wrapped->task = std::exchange(ticket, makeTicket(wrapped));
  }
  const auto giveBack = [&] {
    if (!wrapped) {
      task = std::move(ticket);
    } else if (Agenda agenda; node.claim()) {
      task = std::move(wrapped->task);
      node.finish(Failure::cancellation(), agenda);
    }
    return false;
  };

  {
    Agenda agenda;
    node.listen(*entry, entry, agenda);
  }
  // A task in line is not shown to the target, which could otherwise be kept busy for ever.
  const bool tooLateForLine =
      kind_ == Kind::serial && how != Admission::alreadyAccepted && target_->refusesNewTasks();
  Lock lock(mutex_);
  if (shutDown_ && (how != Admission::alreadyAccepted || passed_.empty())) {
    lock.unlock();
    giveBack();
    return refuses(how, RejectedExecution::Reason::shutDown);
  }
  // Listening came first, so either this sees that it has returned, or changed() finds it listed.
  if (pruned_ || node.hasReturned()) {
    return true;  // Dropping the ticket, after the lock, cancels it.
  }
  if (kind_ == Kind::serial && !(passed_.empty() && inLine_.empty())) {
    if (tooLateForLine) {
      lock.unlock();
      Refuser refuser(*target_);
      return node.dispatch(refuser, ticket, how) || giveBack();
    }
    entry->ticket = std::move(ticket);
    inLine_.push_back(*entry);
    return true;
  }
  passed_.push_back(*entry);
  lock.unlock();
  if (node.dispatch(*target_, ticket, how)) {
    return true;
  }
  leave(*entry);
  return giveBack();
}

bool TaskGroup::refusesNewTasks() const noexcept {
  return birth_.forked() || isShutdown() || target_->refusesNewTasks();
}

bool TaskGroup::refuses(Admission how, RejectedExecution::Reason reason) const {
  if (how == Admission::byPolicy) {
    throw RejectedExecution(environment().name, reason,
                            kind_ == Kind::scope ? "a TaskScope on it" : "a SerialExecutor on it");
  }
  return false;
}

void TaskGroup::changed(Entry& entry) noexcept {
  if (birth_.forked()) {
    keepForEver(entry.shared_from_this());  // It stays in its list.
    return;
  }
  if (entry.source->hasReturned()) {
    leave(entry);
  } else if (progressed_.hasWaiters()) {
    const Lock lock(mutex_);
    progressed_.notifyAll();
  }
}

void TaskGroup::leave(Entry& entry) noexcept {
  Task ticket;
  Lock lock(mutex_);
  if (!entry.is_linked()) {
    return;
  }
  ticket = std::move(entry.ticket);
  Members& list = ticket ? inLine_ : passed_;
  list.erase(list.iterator_to(entry));
  progressed_.notifyAll();
  if (passed_.empty() && inLine_.empty()) {
    emptied_.notifyAll();
  }
  const bool nextIsDue = passed_.empty() && !inLine_.empty();
  lock.unlock();
  if (nextIsDue) {
    passNextInLine();
  }
}

void TaskGroup::passNextInLine() noexcept {
  // The target may run or drop the task before it returns, which comes back here. Loop instead.
  static constinit thread_local const TaskGroup* passing = nullptr;
  if (passing == this) {
    return;
  }
  const ScopeExit restore([outer = std::exchange(passing, this)] { passing = outer; });
  const NoInterruption quiet;
  for (Lock lock(mutex_); passed_.empty() && !inLine_.empty(); lock.lock()) {
    auto& entry = static_cast<Entry&>(inLine_.front());
    passed_.splice(passed_.end(), inLine_, inLine_.begin());
    Task ticket = std::move(entry.ticket);
    const NodePtr node = entry.source;
    lock.unlock();
    if (!node->dispatch(*target_, ticket, Admission::alreadyAccepted)) {
      Refuser refuser(*target_);
      node->dispatch(refuser, ticket, Admission::byPolicy);
    }
  }
}

void TaskGroup::cancelAll() noexcept {
  // Newest first, or a worker freed from one would start the next. Each moves to the front as it
  // is taken, so the search is never long.
  const auto next = [this]() -> NodePtr {
    const Lock lock(mutex_);
    pruned_ = true;
    if (passed_.empty() || std::exchange(static_cast<Entry&>(passed_.back()).cancelled, true)) {
      return nullptr;
    }
    passed_.splice(passed_.begin(), passed_, std::prev(passed_.end()));
    return passed_.front().source;
  };
  while (const NodePtr node = next()) {
    node->cancel(true);
  }
}

void TaskGroup::shutdown() {
  const Lock lock = locked();
  shutDown_ = true;
  progressed_.notifyAll();
  emptied_.notifyAll();
}

std::vector<Task> TaskGroup::shutdownNow() {
  const auto keepAlive = shared_from_this();
  shutdown();
  std::vector<Task> unrun;
  {
    const Lock lock(mutex_);
    unrun.reserve(inLine_.size());
    pruned_ = true;
    inLine_.clear_and_dispose([&unrun](Member* member) {
      unrun.push_back(std::move(static_cast<Entry*>(member)->ticket));
    });
    progressed_.notifyAll();
    emptied_.notifyAll();
  }
  cancelAll();
  return unrun;
}

void TaskGroup::close() {
  if (birth_.forked()) {
    return;
  }
  const auto keepAlive = shared_from_this();
  const NoInterruption quiet;
  shutdown();
  if (!thisThreadIsInside() && !isHeldUpByThisThread()) {
    awaitOthers(false);
  }
}

void TaskGroup::disown() noexcept {
  if (birth_.forked()) {
    keepForEver(weak_from_this().lock());
    return;
  }
  if (kind_ == Kind::serial) {
    close();
    return;
  }
  const NoInterruption quiet;
  onParentCancelled_.reset();
  shutdown();
  cancelAll();
  awaitOthers(false);
}

bool TaskGroup::isShutdown() const {
  const Lock lock = locked();
  return shutDown_;
}

bool TaskGroup::isTerminated() const {
  const Lock lock = locked();
  return shutDown_ && passed_.empty() && inLine_.empty();
}

}  // namespace detail

TaskScope::TaskScope(Executor& executor)
    : ExecutorService(std::make_shared<detail::TaskGroup>(detail::coreOf(executor),
                                                          detail::TaskGroup::Kind::scope)) {
  static_cast<detail::TaskGroup&>(core()).followCallingTask();
}

SerialExecutor::SerialExecutor(Executor& executor)
    : ExecutorService(std::make_shared<detail::TaskGroup>(detail::coreOf(executor),
                                                          detail::TaskGroup::Kind::serial)) {}

}  // namespace rota
