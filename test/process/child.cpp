#include "process/child.hpp"

#include <rota/core/errors.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "support/waiting.hpp"

namespace rota::process {
namespace {

int toParent = -1;  // Written before the child has a second thread.

template <class Result>
Result checked(Result result, const char* call) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), call);
  }
  return result;
}

[[noreturn]] void beChild(const std::function<void()>& program) noexcept {
  // Boost.Test's handlers would carry on with the next case, in the child.
  for (const int number : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) {
    std::signal(number, SIG_DFL);
  }
  // A child's child has half as long, so that the transcript says which of them hung.
  const auto seconds = static_cast<unsigned>(test::patience.count());
  static bool nested = false;
  alarm(std::exchange(nested, true) ? seconds / 2 : seconds);
  program();
  std::exit(EXIT_SUCCESS);  // NOLINT(concurrency-mt-unsafe): as if main had returned.
}

std::string ending(int status) {
  if (WIFEXITED(status)) {
    return "exit " + std::to_string(WEXITSTATUS(status));
  }
  return WTERMSIG(status) == SIGALRM ? "hung" : "signal " + std::to_string(WTERMSIG(status));
}

}  // namespace

std::string transcriptOf(const std::function<void()>& program) {
  std::array<int, 2> ends{};
  checked(pipe(ends.data()), "pipe");
  std::fflush(nullptr);  // Or the child would print it all again.
  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    close(ends[0]);
    toParent = ends[1];
    beChild(program);
  }
  close(ends[1]);
  std::string transcript;
  std::array<char, 256> buffer{};
  while (const ssize_t size = checked(read(ends[0], buffer.data(), buffer.size()), "read")) {
    transcript.append(buffer.data(), static_cast<std::size_t>(size));
  }
  close(ends[0]);
  int status = 0;
  checked(waitpid(child, &status, 0), "waitpid");
  return transcript + ending(status);
}

void say(std::string_view words) {
  const std::string line = std::string(words) + "; ";
  checked(write(toParent, line.data(), line.size()), "write");
}

void sayOutcomeOf(const std::function<void()>& call) {
  try {
    call();
    say("returned");
  } catch (const RejectedExecution& rejection) {
    using enum RejectedExecution::Reason;
    const auto reason = rejection.reason();
    say(reason == forked ? "rejected: forked"
                         : (reason == shutDown ? "rejected: shut down" : rejection.what()));
  } catch (const std::logic_error&) {
    say("logic_error");
  }
}

}  // namespace rota::process
