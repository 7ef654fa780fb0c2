#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"
#include "core/experiment/check/check.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;

TEST(RecordedLaunches, AllGetTheErrorAndOccupancyThatAnH100Gave) {
  const std::string csv = readFile(dataPath("h100/launches.csv"));
  const std::vector<std::string_view> lines = split(trimmed(csv), '\n');
  const std::vector<std::string_view> header = split(trimmed(lines[0]), ',');
  ASSERT_EQ(lines.size(), 3001U);
  int occupanciesCompared = 0;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::vector<std::string_view> cells = split(trimmed(line), ',');
    const auto text = [&](const std::string& column) {
      return cells.at(std::find(header.begin(), header.end(), column) - header.begin());
    };
    const auto number = [&](const std::string& column) { return parseNumber<uint64_t>(text(column)).value(); };
    const auto axes = [&](const std::string& name) {
      return Dim3{number(name + "_x"), number(name + "_y"), number(name + "_z")};
    };
    LaunchOnCard launch{{axes("grid"), axes("block"), number("dynamic_shared"), number("opt_in") != 0},
                        {number("registers"), number("static_shared"), number("launch_bounds")},
                        &defaultCard()};
    if (text("carveout") != "-1") launch.config.carveout = number("carveout");
    if (number("cluster_x") != 0) launch.config.cluster = axes("cluster");
    launch.config.cooperative = number("cooperative") != 0;

    EXPECT_EQ(checkLaunch(launch, 13).cudaError, text("cuda13_error")) << line;
    EXPECT_EQ(checkLaunch(launch, 12).cudaError, text("cuda12_error")) << line;
    EXPECT_EQ(threadsAllowed(launch.facts, *launch.device), number("kernel_max_threads")) << line;
    if (text("blocks_per_sm").empty()) continue;
    EXPECT_EQ(checkLaunch(launch, 13).launches[0].occupancy.blocksPerSm, number("blocks_per_sm")) << line;
    ++occupanciesCompared;
  }
  EXPECT_GT(occupanciesCompared, 1500);
}

}  // namespace launchlab::test
