// Why a launch takes its time, and two runs side by side.
#include "core/base/files.h"
#include "core/base/text.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {

class Reasons : public testing::Test {
 protected:
  static nlohmann::json estimateOf(const std::string& experiment, const std::string& device = "h100sxm") {
    return askLaunchlab({"run", experiment, "--estimate", "--device", device});
  }
  static nlohmann::json whyOf(const std::string& experiment) { return estimateOf(experiment)["launches"][0]["why"]; }

  /// As if a GPU had taken so long, with so wide a middle half.
  static nlohmann::json measured(nlohmann::json run, double microseconds, double spread) {
    run["status"] = "ok";
    run["launches"][0].update({{"timing", "measured"},
                               {"time_us", microseconds},
                               {"time_quartiles_us", {microseconds - (spread / 2), microseconds + (spread / 2)}}});
    return run;
  }

  [[nodiscard]] nlohmann::json compare(const nlohmann::json& a, const nlohmann::json& b,
                                       std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"compare", folder.write("a.json", a.dump()), folder.write("b.json", b.dump())});
    return askLaunchlab(flags);
  }

  TemporaryFolder folder;
};

TEST_F(Reasons, EachLessonIsToldItsNextStep) {
  for (const auto& [scenario, kind, line] : {std::tuple{"transpose/naive", "coalesce", 7},
                                             {"transpose/bank-conflicts", "pad-shared", 24},
                                             {"reduction/divergent", "pack-lanes", 26},
                                             {"matmul/naive", "tile-in-shared", 9},
                                             {"matmul/tiled", "reuse-registers", 22},
                                             {"matmul/capped", "stop-spilling", 22}}) {
    const nlohmann::json why = whyOf(scenario);
    EXPECT_EQ(why["suggestion"]["kind"], kind) << scenario;
    EXPECT_EQ(why["suggestion"]["line"], line) << scenario;
    EXPECT_EQ(why["lines"][0]["line"], line) << scenario;
    EXPECT_GT(why["suggestion"]["estimated_gain"], 1.1) << scenario;
  }
  for (const char* finished : {"transpose/fixed", "reduction/fixed", "matmul/fixed"})
    EXPECT_EQ(whyOf(finished)["suggestion"], nullptr) << finished;
}

TEST_F(Reasons, TheBusiestPartAndTheCountsAgreeWithNsightCompute) {
  const std::string table = readFile(dataPath("h100/counters.csv"));
  const std::vector<std::string_view> rows = split(trimmed(table), '\n');
  const std::vector<std::string_view> columns = split(rows[0], ',');
  size_t disagreements = 0;
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const std::vector<std::string_view> cells = split(row, ',');
    std::vector<std::string> words{"run", "--estimate", "--device", "h100sxm"};
    for (const std::string_view word : split(cells[0], ' '))
      words.emplace_back(word.ends_with(".toml") ? dataPath(std::string(word)).string() : std::string(word));
    const nlohmann::json why = askLaunchlab(words)["launches"][0]["why"];
    std::pair<double, nlohmann::json> busiest{60, nullptr};
    for (size_t column = 1; column < columns.size(); ++column) {
      const std::string name(columns[column]);
      const double counted = parseNumber<double>(cells[column]).value();
      if (why.contains(name))
        EXPECT_NEAR(why[name], counted, counted / 10) << row << ": " << name;
      else if (counted > busiest.first)
        busiest = {counted, name};
    }
    disagreements += why["part"] != busiest.second ? 1 : 0;
  }
  EXPECT_GT(rows.size(), 10);
  EXPECT_LE(disagreements, 1);
}

TEST_F(Reasons, RatesFollowTheWorkAndSayWhatIsEstimated) {
  const nlohmann::json why = whyOf("matmul/fixed");
  EXPECT_EQ(why["arithmetic"], "fp32");
  EXPECT_NEAR(why["operations"]["count"], 2.0 * 2048 * 2048 * 2048, 1e8);
  EXPECT_NEAR(why["operations"]["peak_per_second"], 66.9e12, 1e11);
  EXPECT_NEAR(whyOf("transpose/fixed")["memory_bytes"]["count"], 2.0 * 4 * 4096 * 4096, 1e6);
  EXPECT_EQ(why["measured_time_us"], nullptr);
  const std::string text = runLaunchlab({"run", "transpose/bank-conflicts", "--estimate"}).out;
  EXPECT_THAT(text, HasSubstr("All of this is estimated"));
  EXPECT_THAT(text, HasSubstr("transpose.cu:24  bank conflicts"));
}

TEST_F(Reasons, OnAGpuTheTimeIsMeasuredAndTheRestEstimated) {
  SKIP_WITHOUT_GPU();
  const nlohmann::json launch = askLaunchlab({"run", "transpose/naive", "--on", "gpu"})["launches"][0];
  EXPECT_EQ(launch["timing"], "measured");
  EXPECT_EQ(launch["why"]["measured_time_us"], launch["time_us"]);
  EXPECT_EQ(launch["why"]["counts"], "estimated");
  EXPECT_EQ(launch["why"]["suggestion"]["kind"], "coalesce");
  const nlohmann::json best = askLaunchlab({"sweep", "transpose/fixed", "--on", "gpu"})["best"];
  EXPECT_EQ(best["why"][0]["measured_time_us"], best["time_us"]);
}

TEST_F(Reasons, SpillsAreEstimatedFromTheMachineCode) {
  const std::string saved = folder.path() / "spills.json";
  const nlohmann::json sweep =
      askLaunchlab({"sweep", dataPath("estimate/building/spills.toml"), "--estimate", "--device", "h100sxm", "--why",
                    "--over", "max_registers=32,128,255", "--output", saved});
  const std::array onAnH100{28734.0, 3662.0, 568.0};
  for (size_t index = 0; index < onAnH100.size(); ++index) {
    const nlohmann::json& point = sweep["points"][index];
    EXPECT_NEAR(point["time_us"].get<double>() / onAnH100.at(index), 1, 0.35) << index;
    EXPECT_EQ(point.contains("spill_bytes"), index < 2);
    EXPECT_EQ(point["why"][0]["bottleneck"] == "spills", index < 2);
  }
  EXPECT_EQ(askLaunchlab({"sweep", saved, "--estimate", "--device", "h100sxm"})["points"][0]["why"],
            sweep["points"][0]["why"]);
}

TEST_F(Reasons, TwoRunsAreToldApartByTheirLines) {
  const nlohmann::json answer =
      compare(estimateOf("transpose/fixed"), estimateOf("transpose/bank-conflicts"), {"--max-slowdown", "10"});
  EXPECT_EQ(answer["exit"], 1);
  EXPECT_EQ(answer["status"], "slower");
  EXPECT_EQ(answer["lines"][0]["b"]["place"], "transpose.cu:24");
  EXPECT_EQ(answer["lines"][0]["b"]["cause"], "bank conflicts");
  EXPECT_THAT(answer["differences"].dump(), HasSubstr("transposeTiled<0>"));
  const Output text =
      runLaunchlab({"compare", folder.path() / "b.json", folder.path() / "a.json", "--max-slowdown", "0"});
  EXPECT_EQ(text.exitCode, 0);
  EXPECT_THAT(text.out, HasSubstr("transpose.cu:24"));
  const nlohmann::json sources = compare(estimateOf("matmul/naive"), estimateOf("matmul/fixed"));
  EXPECT_EQ(sources["lines"][0]["a"]["place"], "naive.cu:9");
  EXPECT_EQ(sources["lines"][1]["b"]["place"], "matmul.cu:22");
}

TEST_F(Reasons, AProgramsLinesAreFollowedWhenTheyMove) {
  const std::string program = R"(
__global__ void turn(float* x) {
  x[(threadIdx.x * 512) + blockIdx.x] = 1;
}
int main() { float* x; cudaMalloc(&x, 1 << 20); turn<<<512, 512>>>(x); cudaDeviceSynchronize(); cudaFree(x); })";
  const auto runOf = [&](const std::string& text) {
    return askLaunchlab({"run", folder.write("p.cu", text), "--on", "sim"});
  };
  const nlohmann::json before = runOf(program);
  EXPECT_THAT(before["launches"][0]["why"]["lines"][0]["code"], HasSubstr("threadIdx.x * 512"));
  EXPECT_TRUE(compare(before, runOf("// A remark.\n" + program))["lines"].empty());
}

TEST_F(Reasons, TheGuardAllowsForTheNoise) {
  const nlohmann::json run = estimateOf("transpose/fixed");
  const auto exitFor = [&](double microseconds, double spread) {
    return compare(measured(run, 100, 1), measured(run, microseconds, spread), {"--max-slowdown", "5"})["exit"];
  };
  EXPECT_EQ(exitFor(104, 1), 0);
  EXPECT_EQ(exitFor(107, 1), 1);
  EXPECT_EQ(exitFor(107, 4), 0);
  EXPECT_EQ(exitFor(50, 1), 0);
}

TEST_F(Reasons, WhatDoesNotCompareIsRefused) {
  const nlohmann::json run = estimateOf("transpose/fixed");
  nlohmann::json wrong = run;
  wrong["status"] = "wrong-result";
  const nlohmann::json sweep =
      askLaunchlab({"sweep", "transpose/fixed", "--estimate", "--device", "h100sxm", "--over", "block.y=4,8"});
  nlohmann::json rough = run;
  rough["launches"][0]["why"]["rough"] = true;
  nlohmann::json stopped = sweep;
  stopped["state"] = "stopped";
  const nlohmann::json cold =
      askLaunchlab({"run", "transpose/fixed", "--estimate", "--device", "h100sxm", "--cache", "cold"});
  EXPECT_EQ(compare(run, run, {"--max-slowdown", "nan"})["exit"], 2);
  for (const auto& [other, cause] : {std::pair{measured(run, 100, 1), "a measurement"},
                                     {estimateOf("transpose/fixed", "h200"), "for the H200"},
                                     {wrong, "'wrong-result'"},
                                     {sweep, "a sweep"},
                                     {rough, "only a part"},
                                     {stopped, "Resume it"},
                                     {cold, "a cold cache"},
                                     {askLaunchlab({"check", "transpose/fixed"}), "has no time"},
                                     {nlohmann::json{{"name", 1}}, "neither"}}) {
    const nlohmann::json answer = compare(run, other, {"--max-slowdown", "1000"});
    EXPECT_EQ(answer["exit"], 2) << cause;
    EXPECT_THAT(answer["message"], HasSubstr(cause));
  }
  const nlohmann::json same = compare(sweep, sweep, {"--max-slowdown", "0"});
  EXPECT_EQ(same["exit"], 0);
  EXPECT_EQ(same["points"].size(), 2);
  EXPECT_TRUE(same["differences"].empty());
}

TEST_F(Reasons, APythonFileLeadsToWatch) {
  const nlohmann::json answer = askLaunchlab({"run", folder.write("my net.py", "import torch\n")});
  EXPECT_EQ(answer["exit"], 2);
  EXPECT_THAT(answer["message"], HasSubstr("launchlab watch --capture KERNEL -- python3 '"));
  EXPECT_EQ(askLaunchlab({"new", folder.path() / "my net.py"})["message"], answer["message"]);
}

}  // namespace launchlab::test
