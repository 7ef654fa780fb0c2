#include "core/experiment/check/experiment_fixes.h"

#include <fmt/core.h>

#include "core/cuda/device/catalogue.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
namespace {

Findings findingsOf(const std::string& text) {
  const Setup setup{.file = {"e.toml", text}, .device = defaultCard()};
  const Experiment experiment = setup.experiment();
  return checkExperiment(setup, experiment, setup.plan(experiment), nullptr).findings;
}

std::string experimentWith(const std::string& launch, const std::string& buffer = "", int64_t n = 1000,
                           int64_t tile = 64) {
  return fmt::format(
      "format = 1\nsource = 'k.cu'\n[params]\nn = {}\ntile = {}\n[buffers.a]\ntype = 'float32'\nshape = ['n']\n"
      "init = 'iota'\n{}\n[[launch]]\nkernel = 'k'\n{}\n",
      n, tile, buffer, launch);
}

std::string afterFirstFix(const std::string& text) { return withEdits(text, findingsOf(text).at(0).fixes.at(0).edits); }

}  // namespace

TEST(ExperimentFixes, RespectTheFormulas) {
  EXPECT_THAT(afterFirstFix(experimentWith("block = ['tile', 'tile']\ngrid = 'n / tile'")), HasSubstr("tile = 32"));
  EXPECT_THAT(afterFirstFix(experimentWith("block = 1024\ngrid = 'n / block.x'")),
              HasSubstr("grid = \"ceil_div(n, block.x)\""));
  EXPECT_THAT(afterFirstFix(experimentWith("block = 2048\ngrid = 'ceil_div(n, block.x)'")),
              HasSubstr("block = 1024\ngrid = 'ceil_div(n, block.x)'"));
  EXPECT_THAT(afterFirstFix(experimentWith("block = 2048\ngrid = 1")), HasSubstr("block = 1024\ngrid = 2"));
  EXPECT_THAT(afterFirstFix(experimentWith("block = 512\ngrid = 1\nshared = '1024 * block.x'")),
              HasSubstr("block = 32"));
  EXPECT_THAT(afterFirstFix(experimentWith("block = 512\ngrid = 1\nshared = '200 * block.x'")),
              HasSubstr("opt_in = true"));
  EXPECT_THAT(afterFirstFix(experimentWith("block = 32\ngrid = 1", "", int64_t{1} << 36)),
              HasSubstr("n = 17179869184"));
}

RC_GTEST_PROP(ExperimentFixes, EveryOneClearsItsFindingInTheText, ()) {
  const auto pick = [](const std::vector<std::string>& choices) { return *rc::gen::elementOf(choices) + "\n"; };
  const std::string launch =
      pick({"block = 0", "block = ['tile', 'tile']", "block = 200", "block = [2, 2, 'tile']", "block = 4096"}) +
      pick({"grid = 3", "grid = 'n / block.x'", "grid = [1, 'ceil_div(n, block.y)']", "grid = ['tile', 1, 70000]"}) +
      pick({"", "shared = 60000", "shared = '300 * block.x'", "shared = 'n * 4'\nopt_in = true"}) +
      pick({"", "", "cluster = 16", "cluster = [2, 3]", "cooperative = true"});
  const std::string buffer = pick({"", "host = 'stack'", "pointer = 'host-array'"}) + pick({"", "host_bytes = 8"}) +
                             pick({"", "copy_bytes = 'n'", "copy_bytes = 'n * 5'"});
  const std::string text =
      experimentWith(launch, buffer, *rc::gen::element<int64_t>(100, 100000, 9000000, int64_t{1} << 40),
                     *rc::gen::element(8, 64, 100));
  for (const Finding& finding : findingsOf(text)) {
    if (!finding.buffer.empty()) RC_ASSERT(!finding.fixes.empty());
    for (const Fix& fix : finding.fixes) RC_ASSERT(!hasKind(findingsOf(withEdits(text, fix.edits)), finding.kind));
  }
}

}  // namespace launchlab::test
