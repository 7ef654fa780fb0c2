#include <csignal>
#include <set>

#include "core/base/files.h"
#include "tests/app/remote_fixture.h"

namespace launchlab::test {
using nlohmann::json;

class RemoteSweep : public Remote {
 protected:
  static constexpr size_t pointCount = 60;

  [[nodiscard]] std::string journal() const { return folder().path() / "s.json"; }

  /// Does `midway` once some points are done and others are not.
  json sweepUntil(std::vector<std::string> flags, const std::function<void(const json& sofar)>& midway) const {
    const std::string experiment = folder().toyExperiment(
        "[params]\nindex = 0\n[buffers.out]\ntype = 'int32'\nshape = 64\n[[launch]]\nkernel = 'misbehave'\n"
        "block = 1\ngrid = 1\nargs = ['out', 'index', 10]\n[sweep]\nindex = { from = 0, to = 59, step = 1 }");
    flags.insert(flags.begin(), {"sweep", experiment, "--output", journal(), "--json"});
    const Output output = runLaunchlab(flags, ".", [&](int) {
      ASSERT_TRUE(eventually([&] { return std::filesystem::exists(journal()); }));
      const json sofar = json::parse(readFile(journal()));
      EXPECT_LT(sofar["points"].size(), pointCount);
      midway(sofar);
    });
    return json::parse(output.out);
  }

  static void expectEveryPointOnce(const json& answer) {
    EXPECT_EQ(answer["state"], "finished") << answer;
    ASSERT_EQ(answer["points"].size(), pointCount);
    std::set<size_t> indices;
    for (const json& point : answer["points"]) {
      indices.insert(point["values"]["index"].get<size_t>());
      EXPECT_EQ(point["status"], "ok") << point;
    }
    EXPECT_EQ(indices.size(), pointCount);
  }
};

TEST_F(RemoteSweep, ACrashedHostsPointsGoToTheOther) {
  server().addHost("other");
  std::string crashed;
  const json answer = sweepUntil({"--remote", "box", "--remote", "other", "--gpus", "all"}, [&](const json& sofar) {
    crashed = sofar["points"][0]["gpu"] == "box:gpu0" ? "box" : "other";
    EXPECT_THAT(server().workersOn(crashed), Not(IsEmpty()));
    server().crash(crashed);
  });
  expectEveryPointOnce(answer);
  expectEveryPointOnce(json::parse(readFile(journal())));
  EXPECT_EQ(answer["points"].back().value("gpu", ""), crashed == "box" ? "other:gpu0" : "box:gpu0");
  EXPECT_THAT(answer["warnings"].dump(), HasSubstr("The connection to " + crashed + " was lost"));
  EXPECT_TRUE(eventually([&] { return server().workersOn("box").empty() && server().workersOn("other").empty(); }));
}

TEST_F(RemoteSweep, TheOnlyWorkerIsKilledAndAnotherCarriesOn) {
  const ScopedVariable noCompiler("LAUNCHLAB_CUDA", folder().path());
  const json answer = sweepUntil({"--remote", "box"}, [&](const json&) {
    EXPECT_THAT(server().workersOn("box"), Not(IsEmpty()));
    for (const int worker : server().workersOn("box")) kill(worker, SIGKILL);
  });
  expectEveryPointOnce(answer);
  EXPECT_EQ(json::parse(readFile(journal()))["driver"], "13.0");
}

TEST_F(RemoteSweep, TheOnlyHostCrashesAndTheSweepResumesWithItsPoints) {
  const json cutShort = sweepUntil({"--remote", "box"}, [&](const json&) { server().crash("box"); });
  EXPECT_EQ(cutShort["state"], "stopped");
  EXPECT_THAT(cutShort["warnings"].dump(), HasSubstr("The connection to box was lost"));
  const size_t kept = json::parse(readFile(journal()))["points"].size();
  EXPECT_GT(kept, 0);
  EXPECT_LT(kept, pointCount);

  server().addHost("box");
  expectEveryPointOnce(askLaunchlab({"sweep", journal(), "--remote", "box"}));
}

TEST_F(RemoteSweep, ALaptopWithoutACompilerEstimatesFromWhatTheHostCompiles) {
  const ScopedVariable noCompiler("LAUNCHLAB_CUDA", folder().path());
  const json answer =
      askLaunchlab({"sweep", dataPath("toy/scale.toml"), "--over", "block.x=32,64", "--remote", "box", "--estimate"});
  EXPECT_EQ(answer["exit"], 0) << answer;
  EXPECT_EQ(answer["points"].size(), 2);
}

}  // namespace launchlab::test
