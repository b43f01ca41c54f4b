#pragma once

#include <cstddef>
#include <filesystem>

namespace rota::detail {

/// `cpus`, or the tightest CPU quota on this process's cgroup and its ancestors if that is less.
/// Reads proc/ and the cgroup mounts, version 1 or 2, beneath `root`. A system that has neither
/// sets no limit.
std::size_t limitByCpuQuota(std::size_t cpus, const std::filesystem::path& root);

}  // namespace rota::detail
