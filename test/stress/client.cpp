// A client's plain tasks, and how it judges their futures.

#include "stress/client.hpp"

#include "core/scope_exit.hpp"

namespace rota::stress {
namespace {

/// Calls `give`, which says whether the executor took the account's task, and notes if not.
void record(Account& account, const std::function<bool()>& give) {
  Ledger::submitting = &account;
  const detail::ScopeExit done([] { Ledger::submitting = nullptr; });
  try {
    account.refused.add(give() ? 0 : 1);
  } catch (const RejectedExecution&) {
    account.refused.add();
  }
}

}  // namespace

Account& Client::open() {
  Account& account = ledger_.open();
  if (dice_.oneIn(8)) {
    account.body = [id = account.id] { throw Mishap{id}; };
  } else if (dice_.oneIn(8)) {
    account.body = [time = dice_.microsUpTo(200)] { this_task::sleepFor(time); };
  } else if (dice_.oneIn(3)) {
    account.body = [] { std::this_thread::yield(); };
  }
  return account;
}

Account& Client::openTargeted() {
  Account& account = open();
  account.targeted.add();
  return account;
}

Future<int> Client::submit(ExecutorService& executor, Account& account) {
  Future<int> future;
  const TaskOptions options{.priority = dice_.oneIn(3) ? dice_.between(-2, 2) : 0};
  record(account, [&] {
    future = executor.submit(options, ledger_.workOf(account));
    return true;
  });
  return future;
}

void Client::offer() {
  Account& account = open();
  if (dice_.oneIn(6)) {
    account.body = [&storm = storm_, seed = dice_.between(0, 1 << 30)] {
      Dice dice(static_cast<std::uint32_t>(seed));
      Client inner(storm, dice);
      inner.offer();
      inner.settleAll();
    };
  }
  Future<int> future;
  switch (dice_.between(0, 5)) {
    case 0:
      record(account, [&] {
        pool_.execute(ledger_.workOf(account));
        return true;
      });
      break;
    case 1:
      record(account, [&] { return pool_.tryExecute(ledger_.workOf(account)); });
      break;
    case 2:
      record(account, [&] {
        future = pool_.trySubmit(ledger_.workOf(account)).value_or(Future<int>());
        return future.valid();
      });
      break;
    default:
      future = submit(pool_, account);
  }
  if (future.valid()) {
    pending_.push_back({std::move(future), {&account}, true});
  }
}

void Client::keep(Future<int> future, std::vector<Account*> behind) {
  if (future.valid()) {
    pending_.push_back({std::move(future), std::move(behind)});
  }
}

void Client::cancel() {
  if (pending_.empty()) {
    return;
  }
  const Pending& victim = pending_.back();
  for (Account* account : victim.behind) {
    account->targeted.add();
  }
  const bool removing = victim.direct && dice_.oneIn(3);
  if (removing ? storm_.subject.controls().remove(victim.future.handle())
               : victim.future.cancel(!dice_.oneIn(3))) {
    victim.behind.back()->cancelled.add();
    storm_.round.expect(victim.future.isCancelled(), "a cancelled future is ready at once");
    storm_.round.expect(!removing || victim.behind.back()->runs == 0, "a removed task has not run");
  }
}

void Client::settleOne() {
  if (!pending_.empty()) {
    Pending latest = std::move(pending_.back());
    pending_.pop_back();
    settle(std::move(latest));
  }
}

void Client::settleAll() {
  while (!pending_.empty()) {
    settleOne();
  }
}

void Client::settle(Pending pending) {
  Round& round = storm_.round;
  const auto isBehind = [&](int id) {
    return std::ranges::count(pending.behind, &ledger_[id]) == 1;
  };
  const bool targeted =
      std::ranges::any_of(pending.behind, [](const Account* a) { return a->targeted > 0; });
  try {
    const int id = pending.future.get();
    round.expect(isBehind(id) && ledger_[id].returned, "a value comes from its own task");
    round.expect(ledger_[id].released == 1, "captures go before the result is published");
  } catch (const Mishap& mishap) {
    round.expect(isBehind(mishap.id), "an exception comes from its own task");
  } catch (const Cancelled&) {
    round.expect(targeted || !storm_.isReliable(), "no future is cancelled without cause");
  } catch (const TimedOut&) {
    round.expect(targeted, "only a future with a timeout times out");
  } catch (const RejectedExecution&) {
    round.expect(!pending.direct && !storm_.isReliable(), "no task is rejected without cause");
  }
  if (dice_.oneIn(3)) {
    pending.future.awaitStopped();
    round.expect(!pending.direct || pending.behind.back()->released == 1,
                 "a task that has stopped has no captures");
  }
}

}  // namespace rota::stress
