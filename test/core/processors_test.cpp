#include "platform/cgroups.hpp"

#include <rota/core/processors.hpp>

#include <boost/test/unit_test.hpp>

#include <unistd.h>

#include <fstream>
#include <locale>
#include <string>

#include "platform/thread_traits.hpp"

BOOST_AUTO_TEST_SUITE(processors)

namespace fs = std::filesystem;

/// A machine of eight CPUs, whose proc and cgroup files are in a temporary directory.
struct Machine {
  ~Machine() { fs::remove_all(root); }

  void write(const fs::path& path, const std::string& text) const {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << '\n';
  }

  void mountVersion2(const std::string& group, const std::string& subtree = "/") const {
    write("proc/self/cgroup", "0::" + group);
    write("proc/self/mountinfo", "21 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 21 0:26 " + subtree +
                                     " /cg rw shared:4 - cgroup2 cgroup2 rw");
  }

  [[nodiscard]] std::size_t cpus() const { return rota::detail::limitByCpuQuota(8, root); }

  const fs::path root = fs::temp_directory_path() / ("rota-cgroup-" + std::to_string(getpid()));
};

BOOST_FIXTURE_TEST_CASE(a_quota_rounds_up_and_never_exceeds_the_affinity, Machine) {
  mountVersion2("/");
  for (const auto& [quota, expected] : {std::pair("150000 100000", 2U),
                                        {"50000 100000", 1U},
                                        {"300000 100000", 3U},
                                        {"6400000 100000", 8U},
                                        {"max 100000", 8U},
                                        {"100000 0", 8U},
                                        {"", 8U}}) {
    write("cg/cpu.max", quota);
    BOOST_TEST(cpus() == expected, "for cpu.max of " << quota);
  }
}

BOOST_FIXTURE_TEST_CASE(the_tightest_ancestor_counts_and_a_sibling_does_not, Machine) {
  mountVersion2("/pod/app");
  write("cg/pod/cpu.max", "300000 100000");
  write("cg/pod/app/cpu.max", "500000 100000");
  write("cg/pod/other/cpu.max", "100000 100000");
  BOOST_TEST(cpus() == 3U);
}

BOOST_FIXTURE_TEST_CASE(a_container_may_see_only_its_own_subtree, Machine) {
  mountVersion2("/docker/1/job", "/docker/1");
  write("cg/job/cpu.max", "200000 100000");
  BOOST_TEST(cpus() == 2U);
}

BOOST_FIXTURE_TEST_CASE(version_1_is_read_from_the_cpu_controller, Machine) {
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/app");
  write("proc/self/mountinfo", "31 21 0:27 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct");
  write("cg/cpu/app/cpu.cfs_period_us", "100000");
  write("cg/cpu/app/cpu.cfs_quota_us", "150000");
  BOOST_TEST(cpus() == 2U);
  write("cg/cpu/app/cpu.cfs_quota_us", "-1");
  BOOST_TEST(cpus() == 8U);
}

BOOST_FIXTURE_TEST_CASE(the_global_locale_plays_no_part, Machine) {
  struct French : std::numpunct<char> {
    char do_thousands_sep() const override { return ' '; }
    std::string do_grouping() const override { return "\3"; }
  };
  mountVersion2("/");
  write("cg/cpu.max", "200000 100000");
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new French));
  const std::size_t found = cpus();
  std::locale::global(before);
  BOOST_TEST(found == 2U);
}

BOOST_FIXTURE_TEST_CASE(a_mounted_group_that_this_process_is_not_in_does_not_count, Machine) {
  write("cg/cpu.max", "100000 100000");
  for (const auto& [group, subtree] : {std::pair("/app", "/other"),
                                       {"/app", "/app/child"},
                                       {"/app2", "/app"},
                                       {"/", "/../other"},
                                       {"/../outside", "/"}}) {
    mountVersion2(group, subtree);
    BOOST_TEST(cpus() == 8U, "in " << group << " with " << subtree << " mounted");
  }
  mountVersion2("/app", "/app");
  BOOST_TEST(cpus() == 1U);
  mountVersion2("/", "/..");
  BOOST_TEST(cpus() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_groups_name_may_hold_what_mountinfo_escapes, Machine) {
  mountVersion2(R"(/my app\x2d1/job)", R"(/my\040app\134x2d1)");
  write("cg/job/cpu.max", "200000 100000");
  BOOST_TEST(cpus() == 2U);
}

BOOST_FIXTURE_TEST_CASE(without_cgroups_the_affinity_decides, Machine) {
  BOOST_TEST(cpus() == 8U);
  BOOST_TEST(rota::availableProcessors() >= 1U);
  BOOST_TEST(rota::availableProcessors() <=
             rota::detail::ThreadTraits::ofThisThread().processors());
}

BOOST_AUTO_TEST_SUITE_END()
