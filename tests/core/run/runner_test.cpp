#include "core/run/runner.h"

#include "core/device/catalogue.h"
#include "core/experiment/resolve.h"
#include "core/sim/simulated_device.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
namespace {

/// Has room for the experiment's own buffers only.
class FullSimulator final : public sim::Simulator {
 public:
  using Simulator::Simulator;

  Address allocate(const std::string& name, uint64_t bytes) override {
    if (name == "count" || name == "out") return Simulator::allocate(name, bytes);
    ++refusals;
    throw UnsupportedError("There is no room.");
  }

  int refusals = 0;
};

/// Its output is right only when `count` starts from zero. As a byte, that output equals the poison.
int copiesAskedFor(const std::string& type, const std::string& pointer) {
  const TemporaryFolder folder;
  folder.write("k.cu", "__global__ void k(int* count, " + pointer + " out) { *out = 165 + (*count)++; }");
  const Experiment experiment =
      parseExperiment({folder.path() / "e.toml",
                       "format = 1\nsource = 'k.cu'\nbuffers.count = { type = 'int32', shape = 1 }\n"
                       "buffers.out = { type = '" +
                           type +
                           "', shape = 1, init = 'none', expect = [165] }\n"
                           "[[launch]]\nkernel = 'k'\nblock = 1\ngrid = 1\nargs = ['count', 'out']"});
  Job job{.device = defaultCard()};
  job.subject.plan = resolve(experiment, job.device);
  job.subject.request = compileRequest(experiment, job.subject.plan, loadSources(experiment), job.device.architecture);
  const Registry registry;
  HostData data(registry);
  data.use(job.subject.plan, job.dataFiles);
  const ProgressSink ignore = [](const Progress&) {};
  FullSimulator simulator(job.device, job.options, ignore);
  const Execution execution = Runner(data).execute(job, simulator, ignore);
  EXPECT_EQ(execution.outputs.at(0).comparison.right, 1) << type;
  return simulator.refusals;
}

}  // namespace

TEST(Runner, CopiesInputsOnlyForASecondPassAndOnTheHostWhenTheSimulatorIsFull) {
  EXPECT_EQ(copiesAskedFor("int32", "int*"), 0);
  EXPECT_EQ(copiesAskedFor("uint8", "unsigned char*"), 1);
}

}  // namespace launchlab::test
