#include "core/engine/worker/hosts.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/base/files.h"
#include "core/cuda/device/environment.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace engine;

TEST(NodeList, IsSpeltOutAsSlurmDoes) {
  EXPECT_THAT(expandNodeList("login,gpu[08-10,12]"), ElementsAre("login", "gpu08", "gpu09", "gpu10", "gpu12"));
  EXPECT_THAT(expandNodeList("r[1-2]n[9-10]-ib"), ElementsAre("r1n9-ib", "r1n10-ib", "r2n9-ib", "r2n10-ib"));
  for (const char* list : {"a[1-", "a[3-1]", "a[]", "a,,b", "a[x]", "a[0-4294967295]", "a[1-99]b[1-99]"})
    EXPECT_THAT(complaintOf([&] { expandNodeList(list); }), HasSubstr("SLURM_JOB_NODELIST")) << list;
}

RC_GTEST_PROP(NodeList, AnyTextGivesNamesOrAnInputError, ()) {
  const auto list = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab019[]-,")));
  try {
    const std::vector<std::string> nodes = expandNodeList(list);
    RC_ASSERT(!nodes.empty());
    for (const std::string& node : nodes) RC_ASSERT(!node.empty() && node.find_first_of("[,") == std::string::npos);
  } catch (const InputError&) {
    RC_SUCCEED("refused");
  }
}

TEST(SlurmHosts, NeedAnAllocation) {
  const ScopedVariable none("SLURM_JOB_NODELIST", "");
  EXPECT_THAT(complaintOf([] { slurmHosts(); }), HasSubstr("salloc"));
}

TEST(SlurmHosts, EachGetsOneOverlappingTaskThroughSrun) {
  const TemporaryFolder folder;
  const FakeDriver driver;
  const ScopedVariable nodes("SLURM_JOB_NODELIST", "n[1-3]");
  const ScopedVariable gpusOfTheJob("SLURM_GPUS", "3");
  const ScopedVariable srun("LAUNCHLAB_SRUN", "sh " + folder.write("srun", R"(
case "$*" in *--nodelist=n3*) echo 'srun: error: Node failure on n3' >&2; exit 1;; esac
echo "GPUs=$SLURM_GPUS $*" >>"$0.log"
while [ "$1" != sh ]; do shift; done
exec "$@")"));
  Environment environment;
  addHosts(environment, slurmHosts(), {});
  ASSERT_EQ(environment.driver.gpus.size(), 2);
  EXPECT_EQ(environment.driver.gpus[1].id(), "slurm:n2:gpu0");
  EXPECT_THAT(environment.hosts.at(2).problem, HasSubstr("srun said: srun: error: Node failure on n3"));
  EXPECT_THAT(readFile(folder.path() / "srun.log"),
              HasSubstr("GPUs= --nodes=1 --ntasks=1 --nodelist=n2 --overlap --unbuffered"));
}

TEST(HostEnvironment, ARemoteGpuIsJudgedByItsHostsDriverAndCompiler) {
  const Environment laptop{.driver = {.driverVersion = 13000}, .nvrtcMajor = 13, .hosts = {{"box", 12040, 12}}};
  const Environment there = environmentFor(laptop, {.ordinal = 0, .host = "box"});
  EXPECT_EQ(there.driver.driverVersion, 12040);
  EXPECT_EQ(there.nvrtcMajor, 12);
  EXPECT_EQ(environmentFor(laptop, {.ordinal = 0}).nvrtcMajor, 13);
  EXPECT_EQ(environmentFor(laptop, {.host = "box"}).nvrtcMajor, 13) << "It is simulated here.";
}

}  // namespace launchlab::test
