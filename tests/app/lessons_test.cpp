#include <fstream>

#include "core/experiment/sample_index.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using namespace experiment;
using nlohmann::json;
namespace {

/// A lesson's sweep as the H100 measured it, and as it is estimated.
std::vector<json> sweepsOf(const std::string& lesson) {
  const FakeDriver driver("no-gpu");
  const std::string name = lesson + "/fixed";
  std::ifstream measured(std::filesystem::path(loadExperiment(name).path).replace_extension("h100.json"));
  return {json::parse(measured), askLaunchlab({"sweep", name})};
}

double fastestWhere(const json& sweep, const std::function<bool(const json&)>& holds) {
  std::vector<double> times;
  for (const json& point : sweep.at("points"))
    if (holds(point)) times.push_back(point.at("time_us"));
  if (times.empty()) throw std::runtime_error("The sweep has no such point.");
  return std::ranges::min(times);
}

double fastestWith(const json& sweep, const std::string& axis, int value) {
  return fastestWhere(sweep, [&](const json& point) { return point.at("values").at(axis) == value; });
}

void expectAwkwardSizesToBeRight(const std::string& where) {
  const std::vector<std::vector<std::string>> runs = {
      {"vector-add/fixed", "--set", "n=1001", "--block", "77"},
      {"transpose/fixed", "--set", "width=45", "--set", "height=70", "--block", "32,5", "--set", "variant=1"},
      {"transpose/fixed", "--set", "width=45", "--set", "height=70", "--block", "32,5", "--set", "variant=2"},
      {"transpose/fixed", "--set", "width=70", "--set", "height=1", "--block", "32,32"},
      {"reduction/fixed", "--set", "n=1001", "--block", "77", "--set", "variant=1"},
      {"reduction/fixed", "--set", "n=1001", "--block", "77"},
      {"reduction/fixed", "--set", "n=3", "--block", "1"},
      {"matmul/naive", "--set", "n=37"},
      {"matmul/fixed", "--set", "n=37", "--set", "side=7", "--set", "work=3"},
  };
  for (std::vector<std::string> arguments : runs) {
    arguments.insert(arguments.begin(), {"run", "--on", where, "--no-timing"});
    const json answer = askLaunchlab(arguments);
    EXPECT_EQ(answer["status"], "ok") << answer;
    EXPECT_EQ(answer["verified"], "full") << answer;
  }
}

}  // namespace

TEST(LessonSweeps, EveryBlockSizeAddsTheVectorsAndSmallOnesAreSlow) {
  for (const json& sweep : sweepsOf("vector-add")) {
    for (const json& point : sweep.at("points")) EXPECT_EQ(point.at("status"), "ok") << point;
    EXPECT_GT(fastestWith(sweep, "block.x", 32), 3 * fastestWith(sweep, "block.x", 256));
  }
}

TEST(LessonSweeps, TheTileAndThenThePaddingSpeedUpTheTranspose) {
  for (const json& sweep : sweepsOf("transpose")) {
    EXPECT_GT(fastestWith(sweep, "variant", 1), 2 * fastestWith(sweep, "variant", 2));
    EXPECT_GT(fastestWith(sweep, "variant", 2), 1.25 * fastestWith(sweep, "variant", 3));
  }
}

TEST(LessonSweeps, TheDivergentReductionIsSlower) {
  for (const json& sweep : sweepsOf("reduction"))
    EXPECT_GT(fastestWith(sweep, "variant", 1), 1.5 * fastestWith(sweep, "variant", 2));
}

TEST(LessonSweeps, TheFastestMultiplyLeavesTheSmHalfEmpty) {
  for (const json& sweep : sweepsOf("matmul"))
    EXPECT_GT(fastestWhere(sweep, [](const json& point) { return point.at("occupancy") == 1; }),
              1.1 * fastestWhere(sweep, [](const json& point) { return point.at("occupancy") <= 0.5; }));
}

TEST(LessonKernels, AreRightAtAwkwardSizes) { expectAwkwardSizesToBeRight("sim"); }

TEST(LessonKernels, AreRightAtAwkwardSizesOnAGpu) {
  SKIP_WITHOUT_GPU();
  expectAwkwardSizesToBeRight("gpu");
}

}  // namespace launchlab::test
