#include "core/cuda/device/catalogue.h"
#include "core/experiment/resolve.h"
#include "core/report/block_needs.h"
#include "core/report/coverage.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace report;
namespace {

std::vector<std::string> listOf(const SharedParts& parts) {
  std::vector<std::string> lines;
  lines.reserve(parts.size());
  for (const SharedPart& part : parts) lines.push_back(part.name + ": " + std::to_string(part.bytes));
  return lines;
}

std::vector<std::string> termsOf(const std::string& formula) {
  const Experiment experiment =
      parseExperiment({"e.toml",
                       "format = 1\nsource = 'k.cu'\n[params]\nn = 10\nboth = 'n + 4 * n'\n[[launch]]\n"
                       "kernel = 'k'\ngrid = 1\nblock = 32\nshared = '" +
                           formula + "'\n"});
  const Device& card = defaultCard();
  const Plan plan = resolve(experiment, card);
  return listOf(dynamicSharedTerms(experiment, plan, 0, {plan.launches[0].config(), {}, &card}));
}

Coverage over(const Shape& shape, const Dim3& grid, const Dim3& block) {
  return likeliestCoverage({.name = "a", .shape = shape}, {grid, block});
}

}  // namespace

TEST(Coverage, CountsOverhangAndUncoveredData) {
  EXPECT_EQ(over({1000}, {4, 1, 1}, {256, 1, 1}).overhang(), 24);
  EXPECT_EQ(over({1000}, {3, 1, 1}, {256, 1, 1}).uncovered(), 232);
  const Coverage image = over({30, 100}, {7, 1, 1}, {16, 16, 1});
  EXPECT_EQ(image.data, (Dim3{100, 30, 1}));
  EXPECT_EQ(image.uncovered(), 14 * 100);
  EXPECT_EQ(image.overhang(), 12 * 16);
}

TEST(Coverage, GuessesTheMappingFromTheSizes) {
  EXPECT_EQ(over({4096}, {4096, 1, 1}, {128, 1, 1}).mapping, Mapping::BlockPerElement);
  EXPECT_EQ(over({2048, 7}, {8, 1, 1}, {256, 1, 1}).mapping, Mapping::ThreadPerRow);
  EXPECT_EQ(over({50, 1000}, {50, 1, 1}, {128, 1, 1}).mapping, Mapping::BlockPerRow);
  EXPECT_TRUE(over({9, 512, 512}, {73728, 1, 1}, {32, 1, 1}).flat);
}

RC_GTEST_PROP(SharedParts, AddUpToWhatTheSmHandsOut, (uint16_t dynamic, uint8_t named, uint8_t compiled)) {
  const Device& card = defaultCard();
  const LaunchOnCard launch{{.shared = dynamic}, {.staticShared = compiled}, &card};
  const SharedParts parts =
      sharedPartsOf(launch, {{SharedPart::Kind::Static, "tile", named}}, {{SharedPart::Kind::Dynamic, "n", dynamic}});
  RC_ASSERT(totalBytes(parts) == roundUp(launch.sharedBytes() + card.limits.sharedReserved, card.limits.sharedUnit));
}

TEST(SharedParts, OnlyASumIsSplitIntoTerms) {
  EXPECT_THAT(termsOf("40 * n + 2 * (block.x + 20)"), ElementsAre("40 * n: 400", "2 * (block.x + 20): 104"));
  EXPECT_THAT(termsOf("both"), ElementsAre("n: 10", "4 * n: 40"));
  EXPECT_THAT(termsOf("n > 1 ? n + 1 : 0"), ElementsAre("n > 1 ? n + 1 : 0: 11"));
  EXPECT_THAT(termsOf("n + -4"), ElementsAre("n + -4: 6"));
  EXPECT_THAT(termsOf("n + iteration"), ElementsAre("n + iteration: 10"));
}

TEST(SharedParts, StaticArraysAreThoseThatTheKernelReaches) {
  const std::string ptx = R"(.version 8.0
.target sm_80
.shared .align 4 .b8 sums[128];
.shared .align 4 .b8 unused[64];
.extern .shared .align 16 .b8 dynamic[];
.func helper() { mov.u32 %r1, sums; ret; }
.visible .entry _Z1kv() {
  .shared .align 4 .b8 _ZZ1kvE4tile[4096];
  mov.u32 %r1, _ZZ1kvE4tile; mov.u32 %r2, dynamic;
  call.uni helper, (); call.uni helper, ();
  ret;
})";
  EXPECT_THAT(listOf(staticSharedArrays(ptx, "_Z1kv")), ElementsAre("tile: 4096", "sums: 128"));
}

RC_GTEST_PROP(BlockNeeds, RegistersPassTheLimitJustWhenTheRuleRefuses, ()) {
  const Device card = *rc::gen::elementOf(catalogueCards());
  const uint64_t threads = *rc::gen::resize(100, rc::gen::inRange<uint64_t>(1, card.limits.threadsPerBlock + 1));
  const uint64_t each = *rc::gen::resize(100, rc::gen::inRange<uint64_t>(1, card.limits.registersPerThread + 1));
  const LaunchOnCard launch{{.block = {threads, 1, 1}}, {.registers = each}, &card};
  RC_ASSERT((registersOfBlock(launch) > card.limits.registersPerBlock) ==
            (threads > threadsAllowedByRegisters(launch.facts, card)));
}

}  // namespace launchlab::test
