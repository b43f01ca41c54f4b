#include <rota/asio.hpp>

#include <rota/rota.hpp>

#include <boost/asio/io_context.hpp>
#include <boost/asio/strand.hpp>
#include <boost/test/unit_test.hpp>

#include <atomic>
#include <optional>
#include <thread>

#include "asio/support.hpp"

BOOST_AUTO_TEST_SUITE(from_asio)

namespace asio = boost::asio;
using namespace rota;
using namespace rota::test;

Future<int> incrementOn(Executor& executor, Promise<int>& source) {
  return source.getFuture().thenApply(executor, [](int n) { return n + 1; });
}

BOOST_AUTO_TEST_CASE(tasks_are_posted_and_never_run_inline) {
  asio::io_context io;
  FromAsio executor = fromAsio(io.get_executor());
  std::string order;
  executor.execute([&] {
    executor.execute({.name = "inner"}, [&order] { order += 'c'; });
    order += 'a';
  });
  BOOST_TEST(executor.tryExecute([&order] { order += 'b'; }));
  BOOST_TEST(order.empty());
  io.run();
  BOOST_TEST(order == "abc");
}

BOOST_AUTO_TEST_CASE(a_scope_runs_its_tasks_in_a_strand) {
  asio::io_context io;
  const auto strand = asio::make_strand(io);
  FromAsio executor = fromAsio(strand);
  TaskScope scope(executor);
  auto inStrand = scope.submit([&strand] { return strand.running_in_this_thread(); });
  io.run();
  BOOST_TEST(awaited(std::move(inStrand)));
}

BOOST_AUTO_TEST_CASE(an_exception_does_not_leave_run) {
  asio::io_context io;
  FromAsio executor = fromAsio(io.get_executor());
  executor.execute([] { throw std::runtime_error("this line is expected"); });
  BOOST_TEST(io.run() == 1);
}

BOOST_AUTO_TEST_CASE(an_empty_task_is_refused) {
  asio::io_context io;
  BOOST_CHECK_THROW(fromAsio(io.get_executor()).execute(nullptr), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(a_task_that_asio_destroys_cancels_its_future) {
  Promise<int> source;
  Future<int> result;
  {
    asio::io_context io;
    FromAsio executor = fromAsio(io.get_executor());
    result = incrementOn(executor, source);
    source.setValue(1);
  }
  BOOST_TEST(result.isCancelled());
}

BOOST_AUTO_TEST_CASE(work_is_rejected_once_the_owner_is_gone) {
  Promise<int> source;
  Future<int> result;
  {
    asio::io_context io;
    FromAsio executor = fromAsio(io.get_executor());
    result = incrementOn(executor, source);
  }
  source.setValue(1);
  BOOST_CHECK_THROW(awaited(std::move(result)), RejectedExecution);
}

struct RunsAtOnce final : Executor {
  void execute(Task task) override { task(); }
};

BOOST_AUTO_TEST_CASE(the_destructor_waits_for_a_post_in_flight) {
  Gate gate;
  RunsAtOnce atOnce;  // So that a task holds up the post that carries it.
  std::optional<FromAsio> executor(fromAsio(asioExecutor(atOnce)));
  const auto core = detail::coreOf(*executor);
  std::atomic<bool> returning = false;
  bool waited = false;
  const std::jthread poster([&] { core->execute([&] { gate.pass(), returning = true; }); });
  BOOST_TEST(gate.awaitArrivals(1));
  std::jthread owner([&] { executor.reset(), waited = returning; });
  BOOST_TEST(eventually([&] { return !core->tryExecute([] {}); }));
  gate.open();
  owner.join();
  BOOST_TEST(waited);
}

BOOST_AUTO_TEST_CASE(a_task_may_destroy_it_during_the_post) {
  RunsAtOnce atOnce;
  std::optional<FromAsio> executor(fromAsio(asioExecutor(atOnce)));
  executor->execute([&executor] { executor.reset(); });
  BOOST_TEST(!executor.has_value());
}

BOOST_AUTO_TEST_CASE(a_future_does_not_keep_asios_executor_alive) {
  asio::io_context io;
  Promise<int> source;
  Future<int> result;
  {
    FromAsio executor =
        fromAsio(asio::require(io.get_executor(), asio::execution::outstanding_work_t::tracked));
    result = incrementOn(executor, source);
  }
  io.poll();
  BOOST_TEST(io.stopped());
  source.setValue(1);
  BOOST_CHECK_EXCEPTION(awaited(std::move(result)), RejectedExecution,
                        [](const auto& refusal) { return refusal.pool() == "fromAsio"; });
}

BOOST_AUTO_TEST_CASE(work_follows_a_move) {
  asio::io_context io;
  Promise<int> source;
  FromAsio first = fromAsio(io.get_executor());
  auto result = incrementOn(first, source);
  const FromAsio second = std::move(first);
  source.setValue(1);
  io.run();
  BOOST_TEST(awaited(std::move(result)) == 2);
  BOOST_CHECK_THROW(first.execute([] {}), std::logic_error);  // NOLINT(bugprone-use-after-move)
}

BOOST_AUTO_TEST_SUITE_END()
