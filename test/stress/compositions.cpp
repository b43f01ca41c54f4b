// What a client builds on top of plain tasks.

#include <rota/future/combinators.hpp>
#include <rota/future/promise.hpp>
#include <rota/service/completion_service.hpp>
#include <rota/service/task_scope.hpp>

#include "stress/client.hpp"

namespace rota::stress {

void Client::compose(ExecutorService& serial, int& writtenInOrder) {
  ScheduledExecutorService* const scheduler = storm_.subject.scheduler();
  switch (dice_.between(0, scheduler != nullptr ? 9 : 6)) {
    case 0:
      return chain();
    case 1:
      return combine();
    case 2:
      return invokeInBulk();
    case 3:
      return timeOut();
    case 4:
      return borrowInScope();
    case 5:
      return takeCompletions();
    case 6: {
      Account& account = ledger_.open();
      account.body = [&round = storm_.round, &writtenInOrder, id = account.id] {
        round.expect(writtenInOrder < id, "a serial executor keeps the order");
        writtenInOrder = id;
      };
      return keep(submit(serial, account), {&account});
    }
    case 7:
      return repeat(*scheduler);
    default:
      return schedule(*scheduler);
  }
}

void Client::chain() {
  Account& first = open();
  Future<int> future = submit(pool_, first);
  std::vector behind{&first};
  for (int links = dice_.between(1, 3); links > 0 && future.valid(); --links) {
    // A step is skipped if the one before it fails, and then it counts as cancelled.
    Account& account = openTargeted();
    behind.push_back(&account);
    auto step = [work = ledger_.workOf(account)](auto&&) { return work(); };
    switch (dice_.between(0, 3)) {
      case 0:
        future = future.thenApply(std::move(step));
        break;
      case 1:
        future = future.thenApply(pool_, std::move(step));
        break;
      case 2:
        future = future.exceptionally(pool_, std::move(step));
        break;
      default:
        future = future.thenCompose([&pool = pool_, step = std::move(step)](int) mutable {
          return pool.submit(std::move(step), 0);
        });
    }
  }
  keep(std::move(future), std::move(behind));
}

void Client::combine() {
  std::vector<Future<int>> futures;
  std::vector<Account*> behind;
  for (int count = dice_.between(1, 4); count > 0; --count) {
    Account& account = openTargeted();
    if (Future<int> future = submit(pool_, account); future.valid()) {
      futures.push_back(std::move(future));
      behind.push_back(&account);
    }
  }
  if (futures.empty()) {
    return;
  }
  const auto last = [](const std::vector<int>& ids) { return ids.back(); };
  keep(dice_.oneIn(2) ? whenAny(std::move(futures)) : whenAll(std::move(futures)).thenApply(last),
       std::move(behind));
}

void Client::invokeInBulk() {
  std::vector<Ledger::Work> tasks;
  std::vector<Account*> behind;
  for (int count = dice_.between(1, 4); count > 0; --count) {
    tasks.push_back(ledger_.workOf(*behind.emplace_back(&openTargeted())));
  }
  std::optional<Duration> timeout;
  if (dice_.oneIn(2)) {
    timeout = dice_.microsUpTo(500);
  }
  const auto last = [](std::vector<Future<int>> futures) { return futures.back().get(); };
  keep(dice_.oneIn(2) ? pool_.invokeAny(std::move(tasks), timeout)
                      : pool_.invokeAll(std::move(tasks), timeout).thenApply(last),
       std::move(behind));
}

void Client::timeOut() {
  Account& account = openTargeted();
  if (Future<int> future = submit(pool_, account); future.valid()) {
    keep(future.orTimeout(dice_.oneIn(3) ? std::chrono::hours(1) : dice_.microsUpTo(300)),
         {&account});
  }
}

void Client::borrowInScope() {
  const auto borrow = [&storm = storm_, seed = dice_.between(0, 1 << 30)] {
    Dice dice(static_cast<std::uint32_t>(seed));
    Client inner(storm, dice);
    std::vector<Account*> borrowers;
    {
      TaskScope scope(inner.pool_);
      for (int count = dice.between(1, 3); count > 0; --count) {
        Account& account = *borrowers.emplace_back(&inner.openTargeted());
        inner.keep(inner.submit(scope, account), {&account});
      }
      if (dice.oneIn(2)) {
        inner.settleOne();
      }
    }
    for (const Account* account : borrowers) {
      storm.round.expect(account->released == 1, "a scope outlives its tasks");
    }
    inner.settleAll();
  };
  if (dice_.oneIn(2)) {
    borrow();
  } else {
    Account& owner = ledger_.open(borrow);
    keep(submit(pool_, owner), {&owner});
  }
}

void Client::takeCompletions() {
  CompletionService<int> completions(pool_);
  std::vector<Account*> behind;
  for (int count = dice_.between(1, 3); count > 0; --count) {
    completions.submit(ledger_.workOf(*behind.emplace_back(&open())));
  }
  for (std::size_t left = behind.size(); left > 0; --left) {
    Future<int> future = completions.take();
    storm_.round.expect(future.isDone(), "take gives a future that is ready");
    settle({std::move(future), behind});
  }
  storm_.round.expect(!completions.poll(), "take gives each future once");
}

void Client::schedule(ScheduledExecutorService& scheduler) {
  const auto due = std::chrono::steady_clock::now() + dice_.microsUpTo(1000);
  Account& account = ledger_.open([&round = storm_.round, due] {
    round.expect(std::chrono::steady_clock::now() >= due, "nothing fires early");
  });
  try {
    keep(scheduler.schedule(ledger_.workOf(account), due), {&account});
  } catch (const RejectedExecution&) {
    account.refused.add();
  }
}

void Client::repeat(ScheduledExecutorService& scheduler) {
  // Plain, so that a sanitizer sees runs that overlap, or that outlast awaitStopped.
  int runs = 0;
  Promise<int> thirdRun;
  Future<int> third = thirdRun.getFuture();
  auto body = [&runs, thirdRun = std::move(thirdRun)]() mutable {
    if (++runs == 3) {
      thirdRun.setValue(runs);
    }
  };
  try {
    const ScheduledFuture<void> job = scheduler.scheduleAtFixedRate(
        std::move(body), dice_.microsUpTo(100), dice_.microsUpTo(200));
    third.wait();  // If the job ends first, so does its promise.
    job.cancel(dice_.oneIn(2));
    job.awaitStopped();
  } catch (const RejectedExecution&) {
    storm_.round.expect(runs == 0, "a rejected job never runs");
  }
  storm_.round.expect(runs >= 3 || scheduler.isShutdown(), "a job repeats until it is ended");
}

}  // namespace rota::stress
