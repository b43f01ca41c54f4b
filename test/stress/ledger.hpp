#pragma once

#include <rota/core/this_task.hpp>

#include <boost/thread/thread_only.hpp>

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "stress/round.hpp"

namespace rota::stress {

/// A count that orders nothing, so that it cannot hide a race from a sanitizer.
class Count {
 public:
  int add(int amount = 1) noexcept { return value_.fetch_add(amount, std::memory_order_relaxed); }
  operator int() const noexcept { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<int> value_{0};
};

/// What became of one task.
struct Account {
  int id = 0;
  std::function<void()> body;  ///< Not atomic, so a sanitizer checks that submission publishes it.
  bool returned = false;       ///< Nor this, which a future must publish.
  Count runs;
  Count runsOnCaller;
  Count released;   ///< Times that its capture was destroyed.
  Count refused;    ///< Its submitter was told that it would not run.
  Count targeted;   ///< Raised before anything that may cancel it.
  Count cancelled;  ///< Calls to `cancel` or `remove` that said they had.
};

/// What a task throws on purpose.
struct Mishap {
  int id;
};

/// The accounts of one round's tasks. Thread-safe.
class Ledger {
 public:
  explicit Ledger(Round& round) : round_(round), accounts_(capacity) {}

  /// The callable of an account. It is move-only, and returns the account's id.
  class Work {
   public:
    Work(Ledger& ledger, Account& account) noexcept : ledger_(&ledger), account_(&account) {}
    int operator()() const { return ledger_->run(*account_); }

   private:
    struct Release {
      void operator()(Account* account) const noexcept { account->released.add(); }
    };

    Ledger* ledger_;
    std::unique_ptr<Account, Release> account_;
  };

  Account& open(std::function<void()> body = {}) {
    const int id = opened_.add();
    Account& account = (*this)[id];
    account.id = id;
    account.body = std::move(body);
    return account;
  }
  /// Call it once for each account.
  [[nodiscard]] Work workOf(Account& account) noexcept { return {*this, account}; }
  Account& operator[](int id) { return accounts_.at(static_cast<std::size_t>(id)); }

  /// Once the executors are quiet.
  [[nodiscard]] int count(bool (*matches)(const Account&)) const {
    return static_cast<int>(
        std::count_if(accounts_.begin(), accounts_.begin() + int{opened_}, matches));
  }

  /// The thread that fires timeouts belongs to no executor, and may still be cancelling a task.
  void awaitRelease() const {
    while (count([](const Account& a) { return a.released == 0; }) > 0) {
      std::this_thread::yield();
    }
  }

  /// Once the executors have terminated.
  void audit() {
    round_.expect(count([](const Account& a) { return a.runs > 1; }) == 0, "no task runs twice");
    round_.expect(count([](const Account& a) { return a.refused > 0 && a.runs > 0; }) == 0,
                  "a rejected task never runs");
    round_.expect(count([](const Account& a) { return a.cancelled > 1; }) == 0,
                  "a task is cancelled at most once");
    round_.expect(count([](const Account& a) { return a.released != 1; }) == 0,
                  "each capture is destroyed once");
  }

  Count stoppingNow;  ///< Raised before `shutdownNow`, which may interrupt any task.
  /// The account that this thread is submitting. If that runs here, the policy ran it.
  static constinit inline thread_local const Account* submitting = nullptr;

 private:
  static constexpr std::size_t capacity = 2048;

  int run(Account& account) {
    account.runs.add();
    account.runsOnCaller.add(std::exchange(submitting, nullptr) == &account ? 1 : 0);
    expectNoStrayInterrupt(account);
    if (account.body) {
      account.body();
    }
    expectNoStrayInterrupt(account);
    account.returned = true;
    return account.id;
  }

  void expectNoStrayInterrupt(const Account& account) {
    const bool disturbed =
        boost::this_thread::interruption_requested() || this_task::stopRequested();
    // A task that its submitter runs is part of the submitter, as far as interrupts go.
    round_.expect(!disturbed || account.targeted > 0 || account.runsOnCaller > 0 || stoppingNow > 0,
                  "a cancellation reaches only its task");
  }

  Round& round_;
  std::vector<Account> accounts_;
  Count opened_;
};

}  // namespace rota::stress
