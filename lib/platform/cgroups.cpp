#include "platform/cgroups.hpp"

#include <algorithm>
#include <fstream>
#include <locale>
#include <optional>
#include <sstream>
#include <string>

namespace rota::detail {
namespace {

namespace fs = std::filesystem;

enum class Version { one, two };

/// The kernel's text follows no locale. In the global one a space may be a thousands separator.
std::ifstream openKernelFile(const fs::path& path) {
  std::ifstream file;
  file.imbue(std::locale::classic());
  file.open(path);
  return file;
}

/// mountinfo writes a space, tab, newline or backslash in a path as three octal digits: "\040".
fs::path unescapedPath(std::string text) {
  for (auto at = text.find('\\'); at != std::string::npos && at + 3 < text.size();
       at = text.find('\\', at + 1)) {
    const auto digit = [&](std::size_t place) { return text[at + place] - '0'; };
    text.replace(at, 4, 1, static_cast<char>((digit(1) * 8 + digit(2)) * 8 + digit(3)));
  }
  return text;
}

bool listsCpu(const std::string& commaSeparated) {
  return ("," + commaSeparated + ",").find(",cpu,") != std::string::npos;
}

/// This process's place in one hierarchy. Lines read "id:controllers:path".
std::optional<fs::path> ownGroup(const fs::path& root, Version version) {
  std::ifstream file = openKernelFile(root / "proc/self/cgroup");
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
    openKernelFile(directory / "cpu.max") >> quota >> period;
  } else {
    openKernelFile(directory / "cpu.cfs_quota_us") >> quota;
    openKernelFile(directory / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) {
    return cpus;
  }
  return std::min(cpus, static_cast<std::size_t>((quota - 1) / period + 1));
}

/// A line of mountinfo reads "id parent device subtree mount-point ... - type source options".
std::size_t limitByMount(std::size_t cpus, const fs::path& root, const std::string& line) {
  std::istringstream fields(line);
  fields.imbue(std::locale::classic());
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
  const fs::path group = ownGroup(root, version).value_or("");
  const fs::path top = unescapedPath(subtree);
  // Both paths start at the root of the cgroup namespace, and ".." leads above that.
  auto [step, restOfTop] = std::mismatch(group.begin(), group.end(), top.begin(), top.end());
  const auto leadsUp = [](const fs::path& name) { return name == ".."; };
  if (!std::all_of(restOfTop, top.end(), leadsUp) || std::any_of(step, group.end(), leadsUp)) {
    return cpus;  // The mounted group is neither this process's nor an ancestor of it.
  }
  fs::path directory = root / unescapedPath(mountPoint).relative_path();
  cpus = limitByGroup(cpus, directory, version);
  // From above the namespace, the names on the way down are unknown.
  for (; restOfTop == top.end() && step != group.end(); ++step) {
    directory /= *step;
    cpus = limitByGroup(cpus, directory, version);
  }
  return cpus;
}

}  // namespace

std::size_t limitByCpuQuota(std::size_t cpus, const fs::path& root) {
  std::ifstream mounts = openKernelFile(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    cpus = limitByMount(cpus, root, line);
  }
  return cpus;
}

}  // namespace rota::detail
