#include "core/engine/run/runner.h"

#include "core/cuda/device/catalogue.h"
#include "core/engine/simulation/simulated_backend.h"
#include "core/experiment/resolve.h"
#include "core/experiment/sources.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
namespace {

/// Has room for the experiment's own buffers only.
class FullSimulator final : public SimulatedBackend {
 public:
  using SimulatedBackend::SimulatedBackend;

  Address allocate(const std::string& name, uint64_t bytes) override {
    if (name == "count" || name == "out") return SimulatedBackend::allocate(name, bytes);
    ++refusals;
    throw UnsupportedError("There is no room.");
  }

  void download(std::span<char> bytes, Address from) override {
    onTheClock.push_back(kernelsRunning);
    SimulatedBackend::download(bytes, from);
  }

  int refusals = 0;
  bool kernelsRunning = false;
  /// For each download, whether it counted towards the timeout.
  std::vector<bool> onTheClock;
};

struct Observed {
  int copiesAskedFor = 0;
  std::vector<bool> downloadsOnTheClock;
};

/// Its output is right only when `count` starts from zero. As a byte, that output equals the poison.
Observed runWithOutput(const std::string& type, const std::string& pointer) {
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
  const ProgressSink follow = [&](const Progress& progress) { simulator.kernelsRunning = progress.kernelsRunning; };
  const Execution execution = Runner(data).execute(job, simulator, follow);
  EXPECT_EQ(execution.outputs.at(0).comparison.right, 1) << type;
  return {simulator.refusals, simulator.onTheClock};
}

}  // namespace

TEST(Runner, CopiesInputsOnlyForASecondPassAndOnTheHostWhenTheSimulatorIsFull) {
  EXPECT_EQ(runWithOutput("int32", "int*").copiesAskedFor, 0);
  EXPECT_EQ(runWithOutput("uint8", "unsigned char*").copiesAskedFor, 1);
}

TEST(Runner, DownloadsOfASecondPassDoNotCountTowardsTheTimeout) {
  const std::vector<bool> downloads = runWithOutput("uint8", "unsigned char*").downloadsOnTheClock;
  EXPECT_GE(downloads.size(), 2);
  EXPECT_EQ(std::count(downloads.begin(), downloads.end(), true), 0);
}

}  // namespace launchlab::test
