#pragma once

#include <rota/future/future.hpp>

#include <vector>

#include "stress/storm.hpp"

namespace rota::stress {

/// One thread's use of the executor in a storm. It waits for every future that it keeps.
class Client {
 public:
  Client(Storm& storm, Dice& dice) noexcept
      : storm_(storm), ledger_(storm.ledger), pool_(storm.subject.service()), dice_(dice) {}

  /// Gives the executor one task of its own, which may give it another and wait for that.
  void offer();
  /// Cancels or removes a task that was offered.
  void cancel();
  /// Uses a continuation, combinator, timeout, scope, timer or `serial`.
  void compose(ExecutorService& serial, int& writtenInOrder);
  /// Waits for the latest future, and checks its result against the ledger.
  void settleOne();
  void settleAll();

 private:
  struct Pending {
    Future<int> future;
    std::vector<Account*> behind;  ///< The result must come from one of these.
    bool direct = false;
  };

  Account& open();
  Account& openTargeted();
  /// A rejection gives an invalid future.
  Future<int> submit(ExecutorService& executor, Account& account);
  void keep(Future<int> future, std::vector<Account*> behind);
  void settle(Pending pending);

  void chain();
  void combine();
  void invokeInBulk();
  void timeOut();
  void borrowInScope();
  void takeCompletions();
  void schedule(ScheduledExecutorService& scheduler);
  void repeat(ScheduledExecutorService& scheduler);

  Storm& storm_;
  Ledger& ledger_;
  ExecutorService& pool_;
  Dice& dice_;
  std::vector<Pending> pending_;
};

}  // namespace rota::stress
