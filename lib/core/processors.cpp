#include <rota/core/processors.hpp>

#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <thread>

#include "core/processors.hpp"

namespace rota {
namespace detail {
namespace {

namespace fs = std::filesystem;

enum class Version { one, two };

bool listsCpu(const std::string& commaSeparated) {
  return ("," + commaSeparated + ",").find(",cpu,") != std::string::npos;
}

/// This process's place in one hierarchy. Lines read "id:controllers:path".
std::optional<fs::path> ownGroup(const fs::path& root, Version version) {
  std::ifstream file(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    if (version == Version::two ? controllers.empty() : listsCpu(controllers)) {
      return path;
    }
  }
  return std::nullopt;
}

std::size_t limitByGroup(std::size_t cpus, const fs::path& directory, Version version) {
  long long quota = 0;  // No limit reads "max" in version 2, and -1 in version 1.
  long long period = 0;
  if (version == Version::two) {
    std::ifstream(directory / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(directory / "cpu.cfs_quota_us") >> quota;
    std::ifstream(directory / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) {
    return cpus;
  }
  return std::min(cpus, static_cast<std::size_t>((quota - 1) / period + 1));
}

/// A line of mountinfo reads "id parent device subtree mount-point ... - type source options".
std::size_t limitByMount(std::size_t cpus, const fs::path& root, const std::string& line) {
  std::istringstream fields(line);
  std::string skipped;
  std::string subtree;
  std::string mountPoint;
  std::string type;
  std::string options;
  fields >> skipped >> skipped >> skipped >> subtree >> mountPoint;
  while (fields >> skipped && skipped != "-") {
  }
  fields >> type >> skipped >> options;
  if (type != "cgroup2" && !(type == "cgroup" && listsCpu(options))) {
    return cpus;
  }
  const Version version = type == "cgroup2" ? Version::two : Version::one;
  fs::path directory = root / fs::path(mountPoint).relative_path();
  cpus = limitByGroup(cpus, directory, version);
  for (const fs::path& step : ownGroup(root, version).value_or("").lexically_relative(subtree)) {
    if (step == "..") {
      break;
    }
    directory /= step;
    cpus = limitByGroup(cpus, directory, version);
  }
  return cpus;
}

}  // namespace

std::size_t processorsInAffinityMask() noexcept {
#ifdef __linux__
  std::array<cpu_set_t, 8> mask{};  // Room for the 8,192 CPUs that Linux allows.
  if (sched_getaffinity(0, sizeof mask, mask.data()) == 0) {
    return static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  }
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

std::size_t limitByCpuQuota(std::size_t cpus, const fs::path& root) {
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    cpus = limitByMount(cpus, root, line);
  }
  return cpus;
}

}  // namespace detail

std::size_t availableProcessors() {
  return detail::limitByCpuQuota(detail::processorsInAffinityMask(), "/");
}

}  // namespace rota
