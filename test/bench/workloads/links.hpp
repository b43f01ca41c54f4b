#pragma once

// The cost of one continuation: attaching it, running it and freeing it.

#include <string>

#include "harness/harness.hpp"

namespace bench {

/// `runChain(links)` attaches that many increments to a pending future, completes it with zero,
/// and returns the value at the end of the chain.
inline void addLinkWorkload(const std::string& library, int (*runChain)(int links)) {
  addTimed(library + "/link", [runChain](benchmark::State& state) {
    constexpr int links = 1000;  // Boost completes a chain recursively, so it must fit the stack
    timePasses(state, links, [runChain] { require(runChain(links) == links, "every link runs"); });
  });
}

}  // namespace bench
