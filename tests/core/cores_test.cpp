#include "core/cores.hpp"

#include "support/fixtures.hpp"

namespace shoal {
namespace {

using ::testing::FieldsAre;

std::optional<std::size_t> quota_given(const std::vector<std::pair<std::string, std::string>>& files) {
  const testing::TemporaryFolder root;
  for (const auto& [name, content] : files) {
    create_directories((root.path() / name).parent_path());
    root.write(name, content);
  }
  return cgroup_cores(root.path());
}

TEST(Cores, TheTightestQuotaOfAnyAncestorCounts) {
  EXPECT_EQ(quota_given({{"proc/self/cgroup", "0::/jobs/7/step\n"},
                         {"sys/fs/cgroup/jobs/7/step/cpu.max", "max 100000\n"},
                         {"sys/fs/cgroup/jobs/7/cpu.max", "800000 100000\n"},
                         {"sys/fs/cgroup/jobs/cpu.max", "350000 100000\n"}}),
            3);
  EXPECT_EQ(quota_given({{"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n"},
                         {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
                         {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1);
  EXPECT_EQ(quota_given({{"proc/self/cgroup", "0::/\n"}}), std::nullopt);
}

TEST(Cores, SlurmCanLowerTheCountButNotRaiseIt) {
  setenv("SLURM_CPUS_ON_NODE", "100000", 1);
  EXPECT_LT(allotted_cores(), 100000);
  setenv("SLURM_CPUS_ON_NODE", "1", 1);
  EXPECT_EQ(allotted_cores(), 1);
  unsetenv("SLURM_CPUS_ON_NODE");
}

TEST(Cores, WhatIsLeftOpenFillsTheCoresAndNoMore) {
  EXPECT_THAT(share_cores({}, {}, 8), FieldsAre(8, 1));
  EXPECT_THAT(share_cores(3, {}, 8), FieldsAre(3, 2));
  EXPECT_THAT(share_cores({}, 3, 8), FieldsAre(2, 3));
  EXPECT_THAT(share_cores(20, {}, 8), FieldsAre(20, 1));
}

}  // namespace
}  // namespace shoal
