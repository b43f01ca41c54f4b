#include "service.hpp"

#include <rota/rota.hpp>

#include <prometheus/text_serializer.h>

#include <charconv>
#include <optional>
#include <stop_token>
#include <utility>

#include "log.hpp"

namespace server {
namespace {

using std::chrono::milliseconds;

/// The request that this thread is working for.
thread_local std::uint64_t requestId = 0;

/// The pool's `decorate`: called where a task is submitted, it sets that id where the task runs.
rota::Task carryRequestId(rota::Task task) {
  return [id = requestId, inner = std::move(task)] {
    const struct Restore {
      std::uint64_t outer;
      ~Restore() { requestId = outer; }
    } restore{std::exchange(requestId, id)};
    inner();
  };
}

rota::Future<Reply> ready(Reply reply) {
  rota::Promise<Reply> promise;
  promise.setValue(std::move(reply));
  return promise.getFuture();
}

std::optional<milliseconds> parseLength(std::string_view query) {
  constexpr std::string_view key = "?ms=";
  if (!query.starts_with(key)) {
    return std::nullopt;
  }
  std::uint32_t count = 0;
  const char* const end = query.data() + query.size();
  const auto [stop, error] = std::from_chars(query.data() + key.size(), end, count);
  if (error != std::errc() || stop != end || milliseconds(count) > longestWork) {
    return std::nullopt;
  }
  return milliseconds(count);
}

/// Stands for a computation: it keeps a processor busy, and looks at its stop token as it goes.
Reply compute(const std::stop_token& stop, milliseconds length) {
  const auto end = std::chrono::steady_clock::now() + length;
  while (std::chrono::steady_clock::now() < end) {
    if (stop.stop_requested()) {
      logLine("request ", requestId, " was cancelled while it ran");
      throw rota::Cancelled();
    }
  }
  return {200, "request " + std::to_string(requestId) + " worked for " +
                   std::to_string(length.count()) + " ms\n"};
}

Reply replyFor(rota::Future<Reply> done) {
  try {
    return done.get();
  } catch (const rota::TimedOut&) {
    return {504, "the deadline passed\n"};
  } catch (const rota::Cancelled&) {
    return {503, "the server is shutting down\n"};
  }
}

}  // namespace

Service::Service(const Settings& settings)
    : settings_(settings),
      replies_(prometheus::BuildCounter()
                   .Name("work_replies_total")
                   .Help("Replies to /work, by status.")
                   .Register(registry_)),
      pool_({.name = "work",
             .corePoolSize = settings.threads,
             .queue = settings.queue > 0 ? rota::WorkQueue::segmented(settings.queue)
                                         : rota::WorkQueue::handoff(),
             .timeTasks = true,
             .decorate = carryRequestId}),
      jobs_({.name = "jobs", .corePoolSize = 1}) {
  for (const char* status : {"200", "400", "503", "504"}) {
    replies_.Add({{"code", status}});  // A rate needs the zero before the first.
  }
  jobs_.scheduleWithFixedDelay([this] { report(); }, settings.reportEvery, settings.reportEvery,
                               {.name = "report", .onFailure = rota::OnFailure::keepGoing});
}

rota::Future<Reply> Service::get(std::string_view target) {
  requestId = ++requests_;
  const std::string_view path = target.substr(0, target.find('?'));
  if (path == "/work") {
    return work(target.substr(path.size())).thenApply([this](Reply reply) {
      replies_.Add({{"code", std::to_string(reply.status)}}).Increment();
      return reply;
    });
  }
  return ready(path == "/metrics" ? metrics() : Reply{404, "try /work?ms=N or /metrics\n"});
}

rota::Future<Reply> Service::work(std::string_view query) {
  const std::optional<milliseconds> length = parseLength(query);
  if (!length) {
    return ready({400, "the query must be ms=N, with N a whole number from 0 to " +
                           std::to_string(longestWork.count()) + '\n'});
  }
  auto task = pool_.trySubmit({.name = "request " + std::to_string(requestId)}, compute, *length);
  if (!task) {
    return ready({503, "the pool is full\n"});
  }
  return task->orTimeout(settings_.deadline).then(replyFor);
}

void Service::cancelWork() {
  pool_.shutdownNow();  // It returns the queued tasks, and dropping those cancels their futures.
}

Reply Service::metrics() const {
  const prometheus::TextSerializer text;
  return {200, text.Serialize(collector_.Collect()) + text.Serialize(registry_.Collect()),
          "text/plain; version=0.0.4; charset=utf-8"};
}

void Service::report() const {
  const rota::PoolStats stats = pool_.stats();
  logLine("threads=", stats.threads, " active=", stats.active, " queued=", stats.queued,
          " completed=", stats.completed, " failed=", stats.failed, " rejected=", stats.rejected);
  for (const rota::WorkerInfo& worker : pool_.workers()) {
    if (worker.task && worker.runningFor > settings_.slowAfter) {
      logLine("slow: ", worker.task->name, " has run on ", worker.name, " for ",
              std::chrono::floor<milliseconds>(*worker.runningFor).count(), " ms");
    }
  }
}

}  // namespace server
