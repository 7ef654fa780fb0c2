#include "core/cuda/device/catalogue.h"
#include "core/cuda/launch/launch_fixes.h"
#include "core/experiment/check/check.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
namespace {

/// Mostly ordinary, often at a limit, sometimes as large as 2^63.
uint64_t anySize(uint64_t ordinary) {
  const int sort = *rc::gen::resize(100, rc::gen::inRange(0, 12));
  if (sort == 0) return (uint64_t{1} << *rc::gen::resize(100, rc::gen::inRange(0, 64))) - *rc::gen::element(0, 1);
  if (sort == 1) return *rc::gen::element<uint64_t>(0, 65, 1025, 49153, 65536, 232449, uint64_t{1} << 63);
  return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(1, ordinary + 1));
}

LaunchOnCard anyLaunch() {
  const auto& devices = catalogueArchitectures();
  const auto sometimes = [] { return *rc::gen::element(false, false, true); };
  LaunchOnCard launch{
      {{anySize(3000), anySize(2), anySize(1)}, {anySize(600), anySize(3), anySize(1)}, anySize(70000), sometimes()},
      {anySize(130), sometimes() ? anySize(20000) : 0, sometimes() ? anySize(1024) : 0, anySize(200)},
      &devices[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, devices.size()))]};
  if (sometimes()) launch.config.cluster = {anySize(5), anySize(2), anySize(1)};
  if (sometimes()) launch.config.carveout = *rc::gen::inRange(0, 101);
  launch.config.cooperative = sometimes();
  launch.config.nonPortableCluster = sometimes();
  if (sometimes()) launch.facts.localBytes = anySize(600'000);
  if (sometimes()) launch.facts.maxClusterBlocks = anySize(16);
  if (sometimes()) launch.facts.requiredCluster = {anySize(18), 1, 1};
  if (sometimes()) launch.facts.requiredBlock = {anySize(600), anySize(2), 1};
  return launch;
}

std::vector<std::string> kindsFor(const LaunchOnCard& launch) {
  std::vector<std::string> kinds;
  for (const Finding& finding : judgeLaunch(launch)) kinds.push_back(nameOf(finding.kind));
  return kinds;
}

LaunchOnCard on(const char* card, uint64_t blocks, uint64_t threads, const KernelFacts& facts = {}) {
  static std::map<std::string, Device> cards;
  return {{{blocks, 1, 1}, {threads, 1, 1}}, facts, &(cards[card] = findDevice(card, {}))};
}

}  // namespace

RC_GTEST_PROP(Rules, EveryFixClearsItsFindingAndBreaksNothingElse, ()) {
  for (int round = 0; round < 25; ++round) {
    const LaunchOnCard launch = anyLaunch();
    const Findings before = checkLaunch(launch, 13).findings;
    for (const Finding& finding : before) {
      for (const Fix& fix : finding.fixes) {
        LaunchOnCard repaired{fix.launch.value_or(launch.config), launch.facts, launch.device};
        if (fix.maxRegisters != 0) repaired.facts.registers = fix.maxRegisters;
        for (const Finding& left : checkLaunch(repaired, 13).findings) {
          RC_ASSERT(left.kind != finding.kind);
          RC_ASSERT(!left.isError() || hasKind(before, left.kind));
        }
      }
    }
  }
}

RC_GTEST_PROP(Rules, NoSizeUpTo2To63WrapsRoundToAValidLaunch, ()) {
  for (int round = 0; round < 25; ++round) {
    const LaunchOnCard launch = anyLaunch();
    const Limits& limits = launch.limits();
    const LaunchConfig& config = launch.config;
    const Check check = checkLaunch(launch, 13);
    // Floating point cannot wrap, and is exact near the limits.
    const long double threads = 1.0L * config.block[0] * config.block[1] * config.block[2];
    const long double shared = 0.0L + config.shared + launch.facts.staticShared;
    RC_ASSERT(hasKind(check.findings, FindingKind::BlockThreads) == (threads > limits.threadsPerBlock));
    RC_ASSERT(hasKind(check.findings, FindingKind::GridDim) ==
              (config.grid[0] > limits.grid[0] || config.grid[1] > limits.grid[1] || config.grid[2] > limits.grid[2]));
    if (shared > limits.sharedPerBlockOptIn) RC_ASSERT(hasKind(check.findings, FindingKind::SharedLimit));
    if (threads >= 1 && threads <= limits.threadsPerBlock &&
        threads * launch.facts.registers > limits.registersPerBlock)
      RC_ASSERT(hasKind(check.findings, FindingKind::Registers));
    const Occupancy& occupancy = check.launches[0].occupancy;
    RC_ASSERT(occupancy.blocksPerSm * threads <= limits.threadsPerSm);
    RC_ASSERT(occupancy.blocksPerSm * shared <= limits.sharedPerSm);
    RC_ASSERT(hasError(check.findings) == (check.cudaError != "cudaSuccess"));
    if (!hasError(check.findings)) RC_ASSERT(occupancy.blocksPerSm >= 1U);
  }
}

TEST(Rules, EachMistakeAloneHasAFix) {
  const std::vector<std::pair<std::string, std::function<void(LaunchOnCard&)>>> mistakes{
      {"zero-dim", [](LaunchOnCard& l) { l.config.grid[1] = 0; }},
      {"block-dim", [](LaunchOnCard& l) { l.config.block = {1, 1, 65}; }},
      {"block-threads", [](LaunchOnCard& l) { l.config.block[1] = 2; }},
      {"grid-dim", [](LaunchOnCard& l) { l.config.grid[1] = 65536; }},
      {"shared-limit", [](LaunchOnCard& l) { l.config.shared = 232449; }},
      {"shared-opt-in", [](LaunchOnCard& l) { l.config.shared = 49153; }},
      {"registers", [](LaunchOnCard& l) { l.facts.registers = 65; }},
      {"launch-bounds", [](LaunchOnCard& l) { l.facts.maxThreads = 256; }},
      {"required-block", [](LaunchOnCard& l) { l.facts.requiredBlock = {32, 32, 1}; }},
      {"cluster", [](LaunchOnCard& l) { l.config.cluster = {7, 1, 1}; }},
      {"cooperative", [](LaunchOnCard& l) { l.config.cooperative = true; }}};
  for (const auto& [kind, make] : mistakes) {
    LaunchOnCard launch = on("H100 SXM", 528, 1024);
    make(launch);
    const Findings findings = checkLaunch(launch, 13).findings;
    ASSERT_EQ(findings.size(), 1U) << kind;
    EXPECT_EQ(nameOf(findings[0].kind), kind);
    EXPECT_TRUE(findings[0].value && findings[0].limit && !findings[0].fixes.empty()) << kind;
  }
}

TEST(Rules, OldCardsFollowTheirOwnFormula) {
  const auto blocks = [](const char* card, uint64_t threads, uint64_t registers, uint64_t shared) {
    return occupancyOf(on(card, 1, threads, {registers, shared})).blocksPerSm;
  };
  EXPECT_EQ(blocks("8800", 256, 10, 1024), 3U);
  EXPECT_EQ(blocks("8800", 256, 11, 1024), 2U);
  EXPECT_EQ(blocks("8800", 512, 17, 1024), 0U);
  EXPECT_EQ(blocks("540M", 256, 21, 4096), 5U);
  EXPECT_EQ(blocks("540M", 1024, 33, 128), 0U);
  EXPECT_THAT(kindsFor(on("8800", 14, 32, {.parameterBytes = 257})), ElementsAre("param-size"));
}

TEST(Rules, LocalMemorySharesTheCardWithTheBuffers) {
  LaunchOnCard launch = on("T4", 40, 32, {.localBytes = 200'000});
  EXPECT_THAT(kindsFor(launch), Not(Contains("local-memory")));
  launch.allocatedBytes = uint64_t{8} << 30;
  EXPECT_THAT(kindsFor(launch), ElementsAre("local-memory"));
}

TEST(Rules, AnEstimatedRegisterCountWarnsButDoesNotReject) {
  const Check check = checkLaunch(on("540M", 2, 1024, {.registers = 40, .registersEstimated = true}), 13);
  EXPECT_EQ(check.cudaError, "cudaSuccess");
  EXPECT_EQ(check.findings.at(0).severity, Severity::Warning);
}

TEST(Advice, NamesWhatSlowsAValidLaunch) {
  EXPECT_THAT(kindsFor(on("H100 SXM", 1056, 256)), IsEmpty());
  EXPECT_THAT(kindsFor(on("H100 SXM", 132, 200)), ElementsAre("partial-warp"));
  EXPECT_THAT(kindsFor(on("H100 SXM", 131, 256)), ElementsAre("small-grid"));
  EXPECT_THAT(kindsFor(on("H100 SXM", 1057, 256)), ElementsAre("tail-wave"));
  EXPECT_THAT(kindsFor(on("H100 SXM", 1056, 256, {.spillBytes = 8})), ElementsAre("spills"));
  EXPECT_THAT(occupancyOf(on("H100 SXM", 1, 256, {.registers = 64})).limitedBy(), ElementsAre("registers"));
}

}  // namespace launchlab::test
