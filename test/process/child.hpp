#pragma once

#include <functional>
#include <string>
#include <string_view>

/// Each case runs in a child process. The test's own process starts no thread and makes no
/// executor, so each child begins as a fresh program would.
namespace rota::process {

/// Runs `program` in a child, as if it were `main`, with a deadline. Returns what that said, then
/// how it ended: "one; two; exit 0", or "one; hung", or "signal 6". A child may call this too.
[[nodiscard]] std::string transcriptOf(const std::function<void()>& program);

/// Adds to the child's transcript. Safe on any thread, and while the process exits.
void say(std::string_view words);

/// Says "rejected: forked", "rejected: shut down" or "logic_error" if `call` throws that, and
/// otherwise "returned".
void sayOutcomeOf(const std::function<void()>& call);

}  // namespace rota::process
