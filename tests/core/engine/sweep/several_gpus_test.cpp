#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <atomic>
#include <mutex>
#include <numeric>
#include <random>
#include <thread>

#include "core/cuda/device/catalogue.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/worker.h"
#include "core/experiment/sample_index.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
namespace {

constexpr uint64_t scriptedPoints = 24;

/// Machines whose workers do what a test says. A point is known by its block size, and a larger one is faster.
struct ScriptedHosts {
  /// Called for one worker at a time, and may throw. The block is zero for starting a GPU or compiling.
  std::function<void(const Device& gpu, uint64_t block)> onCall = [](const Device&, uint64_t) {};
  std::function<double(const Device& gpu)> slowness = [](const Device&) { return 1.0; };
  std::mutex mutex;
  std::set<std::string> compiledOn;
};

class ScriptedWorker final : public Executor {
 public:
  explicit ScriptedWorker(ScriptedHosts& hosts) : m_hosts(hosts) {}

  void aimAt(const Device& device) override { m_device = device; }
  GpuReport detect(const Control& /*control*/) override { return {}; }
  void prepare(const Job& job, const Control& /*control*/) override { call(job.device, 0); }

  Program compile(const CompileRequest& request, const Control& control) override {
    call(m_device, 0);
    if (request.kernels.empty()) return {};
    static const Program greet = Worker().compile(request, control);
    const std::lock_guard lock(m_hosts.mutex);
    m_hosts.compiledOn.insert(m_device.host);
    return greet;
  }

  Execution execute(const Job& job, const Control& /*control*/) override {
    const uint64_t block = job.subject.plan.launches[0].steps[0].config.block[0];
    call(job.device, block);
    std::this_thread::sleep_for(std::chrono::microseconds(50));  // lets the other GPUs in
    const double time = 1e5 / static_cast<double>(block) * m_hosts.slowness(job.device);
    Execution execution;
    execution.timings[0].spread = {1, time, time, time, time, time};
    return execution;
  }

 private:
  void call(const Device& gpu, uint64_t block) {
    const std::lock_guard lock(m_hosts.mutex);
    m_hosts.onCall(gpu, block);
  }

  ScriptedHosts& m_hosts;
  Device m_device;
};

/// With one GPU on each of the hosts h0, h1, … and no compiler here.
class ScriptedSweep {
 public:
  explicit ScriptedSweep(int gpus) {
    request.setup.file = request.asWritten =
        loadExperiment(m_folder.toyExperiment("[[launch]]\nkernel = 'greet'\nblock = 1\ngrid = 1\nargs = "
                                              "[1]\n[sweep]\nblock = { from = 1, to = 24, step = 1 }"));
    request.environment.compilerProblem = "There is no NVRTC.";
    for (int index = 0; index < gpus; ++index) {
      Device gpu = defaultCard();
      gpu.ordinal = 0;
      gpu.host = "h" + std::to_string(index);
      request.environment.hosts.push_back({gpu.host, 13000, 13});
      (index == 0 ? request.setup.device : request.otherGpus.emplace_back()) = gpu;
    }
  }

  SweepResult run(const Control& control = {}) {
    ScriptedWorker first(hosts);
    return runSweep(request, first, [this] { return std::make_unique<ScriptedWorker>(hosts); }, control);
  }

  SweepRequest request;
  ScriptedHosts hosts;

 private:
  TemporaryFolder m_folder;
};

std::vector<uint64_t> blocksOf(const SweepResult& sweep, Status status = Status::Ok) {
  std::vector<uint64_t> blocks;
  for (const SweepPoint& point : sweep.points)
    if (point.status == status) blocks.push_back(point.block[0]);
  return blocks;
}

std::vector<uint64_t> everyScriptedBlock() {
  std::vector<uint64_t> blocks(scriptedPoints);
  std::iota(blocks.begin(), blocks.end(), 1);
  return blocks;
}

}  // namespace

RC_GTEST_PROP(SeveralGpus, RandomLossesLeaveEveryPointExactlyOnce, ()) {
  const int gpus = *rc::gen::inRange(1, 5);
  ScriptedSweep sweep(gpus);
  const bool searches = *rc::gen::inRange(0, 4) == 0;
  sweep.request.options.budgetPoints = searches ? 12 : 0;
  // Every host but one may die for good, and any worker under any point, once.
  std::map<std::string, int> callsLeft;
  for (int host = 0; host < gpus; ++host) callsLeft["h" + std::to_string(host)] = *rc::gen::inRange(0, 40);
  callsLeft["h" + std::to_string(*rc::gen::inRange(0, gpus))] = 1'000'000;
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  std::map<uint64_t, int> killed;
  sweep.hosts.onCall = [&](const Device& gpu, uint64_t block) {
    if (--callsLeft[gpu.host] < 0) throw WorkerLost("The host is gone.");
    if (block != 0 && random() % 8 == 0 && ++killed[block] == 1) throw WorkerLost("The worker was killed.");
  };

  const SweepResult result = sweep.run();
  const std::vector<uint64_t> blocks = blocksOf(result);
  RC_ASSERT(result.points.size() == (searches ? 12 : scriptedPoints));
  RC_ASSERT(std::set(blocks.begin(), blocks.end()).size() == result.points.size());
  RC_ASSERT(searches || blocks == everyScriptedBlock());
  RC_ASSERT(result.state == (searches ? SweepState::OutOfBudget : SweepState::Finished));
  const SweepPoint& best = result.points.at(result.best.value());
  RC_ASSERT(best.retimed && best.block[0] == std::ranges::max(blocks));
  for (const SweepPoint& point : result.points) RC_ASSERT(!point.retimed || point.gpu == best.gpu);
}

TEST(SeveralGpus, APointThatKillsEveryWorkerIsOneFailedRow) {
  for (const int gpus : {1, 2, 5}) {
    ScriptedSweep sweep(gpus);
    sweep.hosts.onCall = [](const Device&, uint64_t block) {
      if (block == 7) throw WorkerLost("It crashed.");
    };
    const SweepResult result = sweep.run();
    EXPECT_EQ(result.state, SweepState::Finished);
    EXPECT_EQ(blocksOf(result).size(), scriptedPoints - 1);
    EXPECT_THAT(result.points.at(6).reason, HasSubstr("3 workers were lost while they ran it. It crashed."));
  }
}

TEST(SeveralGpus, AGpuThatAlwaysDiesOrRefusesCondemnsNoPoint) {
  ScriptedSweep sweep(3);
  bool hasBrokenDown = false;
  sweep.hosts.onCall = [&](const Device& gpu, uint64_t block) {
    if (gpu.host == "h0" && block != 0) throw WorkerLost("It crashed.");
    if (gpu.host != "h1") return;
    hasBrokenDown = hasBrokenDown || block != 0;
    if (hasBrokenDown) throw UnsupportedError("It fell off the bus.");
  };
  const SweepResult result = sweep.run();
  EXPECT_EQ(blocksOf(result), everyScriptedBlock());
  EXPECT_THAT(gpusOf(result), ElementsAre(testing::Pair("h2:gpu0", scriptedPoints)));
}

TEST(SeveralGpus, LosingTheLastKeepsThePointsSoFarAndItResumes) {
  for (const int gpus : {1, 3}) {
    ScriptedSweep sweep(gpus);
    int timed = 0;
    sweep.hosts.onCall = [&](const Device&, uint64_t block) {
      if (timed == 10) throw WorkerLost("The network is down.");
      timed += block != 0 ? 1 : 0;
    };
    const SweepResult stopped = sweep.run();
    EXPECT_EQ(stopped.state, SweepState::Stopped);
    EXPECT_EQ(sweepStatus(stopped), Status::Ok)
        << "It has a best point, so only its state tells that it is unfinished.";
    EXPECT_EQ(stopped.points.size(), 10);
    EXPECT_EQ(blocksOf(stopped).size(), 10);
    EXPECT_THAT(stopped.warnings, testing::IsSupersetOf({HasSubstr("h0:gpu0 was lost. The network is down."),
                                                         HasSubstr("No worker is left")}));
    sweep.hosts.onCall = [](const Device&, uint64_t) {};
    sweep.request.earlier = stopped;
    EXPECT_EQ(blocksOf(sweep.run()), everyScriptedBlock());
  }
}

TEST(SeveralGpus, HostsThatNeverAnswerCostNoPoint) {
  for (const int gpus : {1, 3}) {
    ScriptedSweep sweep(gpus);
    sweep.hosts.onCall = [](const Device&, uint64_t) { throw WorkerLost("The network is down."); };
    const SweepResult result = sweep.run();
    EXPECT_THAT(result.points, testing::IsEmpty());
    EXPECT_EQ(sweepStatus(result), Status::Stopped);
    EXPECT_THAT(result.warnings, testing::Contains(HasSubstr("The network is down.")));
  }
}

TEST(SeveralGpus, AHostThatIsStillBeingRetriedAtTheEndIsReportedAndNotWaitedFor) {
  ScriptedSweep sweep(2);
  std::atomic<int> tries = 0;
  // The first executor is that of h0. It loses a point, and then hangs until it is stopped.
  struct Hanging final : Executor {
    explicit Hanging(std::atomic<int>& count) : tries(count) {}
    GpuReport detect(const Control& /*control*/) override { return {}; }
    Program compile(const CompileRequest& /*request*/, const Control& /*control*/) override { return {}; }
    Execution execute(const Job& /*job*/, const Control& /*control*/) override {
      ++tries;
      throw WorkerLost("It went silent.");
    }
    void prepare(const Job& /*job*/, const Control& control) override {
      if (tries != 1) return;
      while (!control.stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      throw Interrupted(false, {});
    }
    std::atomic<int>& tries;
  } first(tries);
  sweep.hosts.onCall = [&](const Device&, uint64_t block) {
    while (block != 0 && tries == 0) std::this_thread::yield();
  };
  const SweepResult result =
      runSweep(sweep.request, first, [&] { return std::make_unique<ScriptedWorker>(sweep.hosts); }, {});
  EXPECT_EQ(result.state, SweepState::Finished);
  EXPECT_EQ(tries, 1);
  EXPECT_THAT(result.warnings, Contains("h0:gpu0 was lost. It went silent."));
}

TEST(EstimatedSweep, ALostWorkerCostsNoPoint) {
  // Each loses its first compilation and its first job.
  struct Flaky final : Executor {
    GpuReport detect(const Control& control) override { return worker.detect(control); }
    void prepare(const Job& job, const Control& control) override { worker.prepare(job, control); }
    Program compile(const CompileRequest& request, const Control& control) override {
      if (!std::exchange(hasCompiled, true)) throw WorkerLost("It was killed.");
      return worker.compile(request, control);
    }
    Execution execute(const Job& job, const Control& control) override {
      if (!std::exchange(hasRun, true)) throw WorkerLost("It was killed.");
      return worker.execute(job, control);
    }
    Worker worker;
    bool hasCompiled = false;
    bool hasRun = false;
  } unused;
  ScriptedSweep sweep(0);
  sweep.request.environment = {};
  sweep.request.setup.device = defaultCard();
  const SweepResult result = runSweep(sweep.request, unused, [] { return std::make_unique<Flaky>(); }, {});
  EXPECT_EQ(blocksOf(result), everyScriptedBlock());
}

TEST(SeveralGpus, AFasterCardDoesNotDecideTheBest) {
  ScriptedSweep sweep(2);
  sweep.hosts.slowness = [](const Device& gpu) { return gpu.host == "h0" ? 1.0 : 1.08; };
  sweep.hosts.onCall = [lost = false](const Device& gpu, uint64_t block) mutable {
    if (gpu.host == "h0" && block == scriptedPoints && !std::exchange(lost, true)) throw WorkerLost("Once.");
  };
  const SweepResult result = sweep.run();
  EXPECT_EQ(result.points.at(result.best.value()).block[0], scriptedPoints);
}

TEST(SeveralGpus, TheOldestCompilerServesAllAndOtherModelsAreLeftOut) {
  ScriptedSweep sweep(4);
  sweep.request.environment.hosts[1] = {"h1", 12040, 12};
  sweep.request.environment.hosts[2].problem = "h2 cannot compile kernels.";
  sweep.request.otherGpus[2].name = "Other card";
  const SweepResult result = sweep.run();
  EXPECT_EQ(blocksOf(result), everyScriptedBlock());
  EXPECT_THAT(sweep.hosts.compiledOn, ElementsAre("h1"));
  EXPECT_EQ(result.origin.driver, "13.0");
  EXPECT_THAT(result.warnings,
              testing::IsSupersetOf({HasSubstr("h2:gpu0 was left out. h2 cannot compile"),
                                     HasSubstr("h3:gpu0 was left out. Times on the Other card"),
                                     HasSubstr("driver 12.4 and NVRTC 12 on h1; driver 13.0 and NVRTC 13 on h0")}));
}

TEST(SeveralGpus, TwoWorkersShareARealGpu) {
  SKIP_WITHOUT_GPU();
  Worker first;
  SweepRequest request{.environment = detectEnvironment(first, false)};
  request.setup.file = request.asWritten = loadExperiment(dataPath("toy/scale.toml"));
  request.setup.device = request.environment.driver.gpus.at(0);
  request.otherGpus = {request.setup.device};
  const SweepResult result = runSweep(request, first, [] { return std::make_unique<Worker>(); }, {});
  ASSERT_EQ(blocksOf(result).size(), 32);
  EXPECT_TRUE(std::ranges::is_sorted(blocksOf(result)));
  EXPECT_THAT(gpusOf(result), ElementsAre(testing::Pair("gpu0", 32)));
  EXPECT_TRUE(result.points.at(result.best.value()).retimed);
}

}  // namespace launchlab::test
