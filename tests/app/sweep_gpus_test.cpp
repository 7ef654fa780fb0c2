#include <csignal>
#include <set>
#include <span>
#include <thread>

#include "core/base/files.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/gpu_workers.h"
#include "tests/support/matchers.h"

namespace launchlab::test {

class SweepOverGpus : public testing::Test {
 protected:
  [[nodiscard]] std::string file(const char* name) const { return folder.path() / name; }

  /// Points that write at each of `indices`, after a wait.
  [[nodiscard]] std::string dawdling(const std::string& indices, const std::string& waits) const {
    return folder.toyExperiment(
        "[params]\nindex = 0\nwait = 0\n[buffers.out]\ntype = 'int32'\nshape = 64\n[[launch]]\nkernel = 'misbehave'\n"
        "block = 1\ngrid = 1\nargs = ['out', 'index', 'wait']\n[sweep]\nwait = " +
        waits + "\nindex = " + indices);
  }

  void awaitFirstSave() const {
    for (int wait = 0; wait < 6000 && !std::filesystem::exists(file("s.json")); ++wait)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  static std::set<std::string> gpusIn(const nlohmann::json& answer) {
    std::set<std::string> gpus;
    for (const nlohmann::json& point : answer.at("points")) gpus.insert(point.value("gpu", ""));
    return gpus;
  }

  static void expectEachIndexOnce(const nlohmann::json& answer, size_t count) {
    EXPECT_EQ(answer["state"], "finished");
    ASSERT_EQ(answer["points"].size(), count);
    for (size_t index = 0; index < count; ++index) {
      EXPECT_EQ(answer["points"][index]["values"]["index"], index);
      EXPECT_EQ(answer["points"][index]["status"], "ok");
    }
  }

  FakeDriver driver{"several"};
  TemporaryFolder folder;
  const std::string scale = dataPath("toy/scale.toml");
};

TEST_F(SweepOverGpus, AllOfOneModelShareThePointsAndEachRowSaysWhich) {
  const nlohmann::json answer = askLaunchlab(
      {"sweep", dawdling("{ from = 0, to = 39, step = 1 }", "[2]"), "--gpus", "all", "--output", file("s.csv")});
  expectEachIndexOnce(answer, 40);
  EXPECT_THAT(gpusIn(answer), testing::IsSubsetOf({"gpu0", "gpu1", "gpu2"}));
  EXPECT_GT(gpusIn(answer).size(), 1);
  EXPECT_THAT(answer["warnings"].dump(), HasSubstr("gpu3 was left out. Times on the Other GPU"));
  EXPECT_THAT(readFile(file("s.csv")), HasSubstr(",device,size,gpu,spill_bytes\n"));
}

TEST_F(SweepOverGpus, TheTextNamesTheGpusAndOneGpuNamesNone) {
  const Output shared = runLaunchlab({"sweep", scale, "--gpus", "gpu1,gpu2"});
  EXPECT_EQ(shared.exitCode, 0) << shared.err;
  EXPECT_THAT(shared.out, HasSubstr("The best point is block.x = 1024"));
  EXPECT_THAT(shared.out, HasSubstr("The leaders were timed again on gpu"));
  EXPECT_THAT(gpusIn(askLaunchlab({"sweep", scale, "--output", file("s.csv")})), ElementsAre(""));
  EXPECT_THAT(readFile(file("s.csv")), HasSubstr(",device,size,spill_bytes\n"));
  EXPECT_EQ(askLaunchlab({"sweep", scale, "--gpus", "all", "--device", "gpu3"})["device"], "Other GPU");
}

TEST_F(SweepOverGpus, BadListsAreRefused) {
  const ScopedVariable noAllocation("SLURM_JOB_NODELIST", "");
  const std::map<std::string, std::vector<std::string>> cases{
      {"must be of one model", {"--gpus", "gpu0,gpu3"}},
      {"gpu1 is named twice", {"--gpus", "gpu1,gpu1"}},
      {"'gpu9' is not a GPU", {"--gpus", "gpu0,gpu9"}},
      {"Give 'all' alone", {"--gpus", "all,gpu0"}},
      {"leave out --device", {"--gpus", "gpu0", "--device", "gpu1"}},
      {"cannot go with --estimate", {"--gpus", "all", "--estimate"}},
      {"not inside a Slurm allocation", {"--slurm"}}};
  for (auto [message, flags] : cases) {
    flags.insert(flags.begin(), {"sweep", scale});
    const Output output = runLaunchlab(flags);
    EXPECT_EQ(output.exitCode, 2) << message;
    EXPECT_THAT(output.err, HasSubstr(message));
  }
}

TEST_F(SweepOverGpus, AFaultAndAHangStayRowsAndLoseNoGpu) {
  const nlohmann::json answer =
      askLaunchlab({"sweep", dawdling("[100000000000, 1]", "[0, 8000]"), "--gpus", "gpu0,gpu1", "--timeout", "1"});
  std::vector<std::string> statuses;
  for (const nlohmann::json& point : answer["points"]) statuses.push_back(point["status"]);
  EXPECT_THAT(statuses, ElementsAre("fault", "ok", "timeout", "timeout"));
  EXPECT_THAT(answer["warnings"].dump(), testing::Not(HasSubstr("lost")));
}

TEST_F(SweepOverGpus, KilledWorkersCostNoPoint) {
  for (const char* gpus : {"gpu0", "all"}) {
    std::filesystem::remove(file("s.json"));
    const Output output = runLaunchlab(
        {"sweep", dawdling("{ from = 0, to = 29, step = 1 }", "[5]"), "--gpus", gpus, "--output", "s.json"},
        folder.path(), [&](int process) {
          awaitFirstSave();
          const std::vector<int> workers = gpuWorkersOf(process);
          EXPECT_FALSE(workers.empty());
          for (const int worker : std::span(workers).first(std::min<size_t>(workers.size(), 2))) kill(worker, SIGKILL);
        });
    EXPECT_EQ(output.exitCode, 0) << output.out;
    expectEachIndexOnce(nlohmann::json::parse(readFile(file("s.json"))), 30);
  }
}

TEST_F(SweepOverGpus, CtrlCEndsHungGpusAndItResumesOnOthers) {
  const Output stopped = runLaunchlab(
      {"sweep", dawdling("[0, 1, 2]", "[0, 600000]"), "--gpus", "all", "--timeout", "0", "--output", "s.json"},
      folder.path(), [&](int process) {
        awaitFirstSave();
        kill(-process, SIGINT);
      });
  EXPECT_THAT(stopped.err, HasSubstr("To resume: launchlab sweep s.json --gpus all\n"));
  const nlohmann::json resumed = askLaunchlab({"sweep", file("s.json"), "--gpus", "gpu1,gpu2", "--timeout", "0.3"});
  EXPECT_EQ(resumed["state"], "finished");
  ASSERT_EQ(resumed["points"].size(), 6);
  for (size_t row = 0; row < 6; ++row) EXPECT_EQ(resumed["points"][row]["values"]["index"], row % 3);
}

}  // namespace launchlab::test
