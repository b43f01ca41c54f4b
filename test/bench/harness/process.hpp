#pragma once

// What this process has taken from the system.

#include <chrono>

namespace bench {

/// The resident set, which unlike the allocator's statistics also sees memory from mmap.
double residentBytes();

/// User and system time of every thread.
std::chrono::nanoseconds processCpuTime();

}  // namespace bench
