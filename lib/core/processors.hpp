#pragma once

#include <cstddef>
#include <filesystem>

namespace rota::detail {

std::size_t processorsInAffinityMask() noexcept;

/// `cpus`, or the tightest CPU quota on this process's cgroup and its ancestors if that is less.
/// Reads proc/ and the cgroup mounts, version 1 or 2, beneath `root`.
std::size_t limitByCpuQuota(std::size_t cpus, const std::filesystem::path& root);

}  // namespace rota::detail
