#include <rota/service/completion_service.hpp>

#include <mutex>
#include <stdexcept>

#include "core/environment.hpp"
#include "core/fork.hpp"
#include "core/waiter.hpp"
#include "future/agenda.hpp"
#include "future/helping.hpp"
#include "service/member.hpp"

namespace rota::detail {

class Completions::Lists final : public std::enable_shared_from_this<Lists> {
 public:
  explicit Lists(std::shared_ptr<ExecutorCore> executor) noexcept
      : executor_(std::move(executor)) {}

  [[nodiscard]] const std::shared_ptr<ExecutorCore>& executor() const noexcept { return executor_; }

  void requireSameProcess() const { birth_.requireSameProcess(executor_->environment().name); }

  void launch(const NodePtr& task) {
    const auto entry = boost::make_shared<Entry>();
    entry->source = task;
    entry->lists = shared_from_this();
    entry->untilTaken = entry;
    {
      Agenda agenda;
      task->listen(*entry, entry, agenda);
      const std::lock_guard lock(mutex_);
      pending_.push_back(*entry);
    }
    task->launch();
  }

  NodePtr take() {
    Taker taker(*this);
    if (!taker.isOver()) {
      const Waiter waiter;
      const WaitList::Enlisted enlisted(changed_, mutex_, waiter.parker());
      awaitHelping(taker, waiter.parker());
    }
    return std::move(taker.taken);
  }

  NodePtr poll(TimePoint deadline) {
    Taker taker(*this);
    waitUntil(changed_, mutex_, deadline, [&taker] { return taker.isOver(); });
    return std::move(taker.taken);
  }

  /// The service is gone, so each future dies unread as its task finishes.
  void abandon() noexcept {
    if (birth_.forked()) {
      keepForEver(shared_from_this());
      return;
    }
    {
      const std::lock_guard lock(mutex_);
      abandoned_ = true;
    }
    while (const NodePtr task = pop()) {
      task->abandon();
    }
  }

 private:
  struct Entry final : Member {
    void sourceChanged(Link& /*link*/) noexcept override {
      if (!source->isClaimed() && !lists->birth_.forked()) {
        const std::lock_guard lock(lists->mutex_);
        lists->changed_.notifyAll();
      }
    }
    void sourceDone(Link& /*link*/, Agenda& /*agenda*/) noexcept override { lists->finish(*this); }

    std::shared_ptr<Lists> lists;
    boost::shared_ptr<Entry> untilTaken;
  };

  struct Taker final : Awaited {
    explicit Taker(Lists& from) noexcept : lists(from) {}

    bool isOver() override {
      taken = lists.pop();
      return taken != nullptr;
    }

    NodePtr nextQueuedFor(Helper& helper) override {
      std::unique_lock lock(lists.mutex_);
      NodePtr next = firstQueuedIn(lists.pending_, helper.pool());
      const NodePtr last = lists.pending_.empty() ? nullptr : lists.pending_.back().source;
      lock.unlock();
      if (last) {
        last->throwIfHeldUp();
        helper.awaits(last);
      }
      return next;
    }

    Lists& lists;
    NodePtr taken;
  };

  void finish(Entry& entry) noexcept {
    if (birth_.forked()) {
      return;
    }
    std::unique_lock lock(mutex_);
    done_.splice(done_.end(), pending_, pending_.iterator_to(entry));
    changed_.notifyAll();
    if (abandoned_) {
      lock.unlock();
      abandon();
    }
  }

  NodePtr pop() noexcept {
    boost::shared_ptr<Entry> entry;
    const std::lock_guard lock(mutex_);
    if (done_.empty()) {
      return nullptr;
    }
    entry = std::move(static_cast<Entry&>(done_.front()).untilTaken);
    done_.pop_front();
    return entry->source;
  }

  const std::shared_ptr<ExecutorCore> executor_;
  const ForkWitness birth_;

  std::mutex mutex_;  // Guards the rest.
  Members pending_;
  Members done_;
  WaitList changed_;
  bool abandoned_ = false;
};

Completions::Completions(Executor& executor) : lists_(std::make_shared<Lists>(coreOf(executor))) {}

Completions& Completions::operator=(Completions&& other) noexcept {
  Completions(std::move(other)).lists_.swap(lists_);
  return *this;
}

Completions::~Completions() {
  if (lists_) {
    lists_->abandon();
  }
}

Completions::Lists& Completions::lists() const {
  if (!lists_) {
    throw std::logic_error("this CompletionService has been moved from");
  }
  lists_->requireSameProcess();
  return *lists_;
}

std::shared_ptr<ExecutorCore> Completions::executor() const {
  return lists().executor();
}

void Completions::launch(const NodePtr& task) {
  lists().launch(task);
}

NodePtr Completions::take() {
  return lists().take();
}

NodePtr Completions::poll(TimePoint deadline) {
  return lists().poll(deadline);
}

}  // namespace rota::detail
