#include "harness/process.hpp"

#include <ctime>
#include <fstream>
#include <string>

#include "harness/harness.hpp"

namespace bench {

double residentBytes() {
  // smaps_rollup walks the page tables; the counters behind statm lag by many pages.
  std::ifstream summary("/proc/self/smaps_rollup");
  for (std::string word; summary >> word;) {
    if (double kibibytes = 0; word == "Rss:" && summary >> kibibytes) {
      return kibibytes * 1024;
    }
  }
  fail("/proc/self/smaps_rollup gives the resident set");
}

std::chrono::nanoseconds processCpuTime() {
  timespec time{};
  require(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time) == 0, "the CPU clock can be read");
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace bench
