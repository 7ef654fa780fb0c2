#include "core/cuda/source/code_target.h"

#include "core/cuda/source/options.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
namespace {

std::vector<int> cardsThatRun(const std::string& options) {
  const CodeTargets targets = translateOptions(separateOptions({options})).targets;
  std::vector<int> cards{75, 80, 86, 90, 100, 103, 120};
  std::erase_if(cards, [&](int card) { return !targets.empty() && !targetFor(targets, card); });
  return cards;
}

TEST(CodeTargets, BinariesKeepToTheirMajorAndPtxGoesOn) {
  EXPECT_THAT(cardsThatRun("-arch=sm_86"), ElementsAre(86, 90, 100, 103, 120));
  EXPECT_THAT(cardsThatRun("-arch compute_100"), ElementsAre(100, 103, 120));
  EXPECT_THAT(cardsThatRun("-arch=compute_75 -code=sm_80"), ElementsAre(80, 86));
  EXPECT_THAT(cardsThatRun("-gencode=arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90"),
              ElementsAre(75, 90));
  EXPECT_THAT(cardsThatRun("--generate-code code=sm_86,arch=compute_80"), ElementsAre(86));
  EXPECT_THAT(cardsThatRun(R"(-gencode arch=compute_100,code=\"sm_100,compute_100\")"), ElementsAre(100, 103, 120));
  EXPECT_THAT(cardsThatRun("-gencode arch=compute_100,code=[sm_100, compute_100]"), ElementsAre(100, 103, 120));
}

TEST(CodeTargets, SpecialFeaturesKeepToTheirCardOrFamily) {
  EXPECT_THAT(cardsThatRun("-gencode arch=compute_90a,code=[sm_90a,compute_90a]"), ElementsAre(90));
  EXPECT_THAT(cardsThatRun("-gencode arch=compute_100a,code=sm_100a"), ElementsAre(100));
  EXPECT_THAT(cardsThatRun("-arch=compute_100f"), ElementsAre(100, 103));
  EXPECT_THAT(cardsThatRun("-arch=sm_90a"), ElementsAre(90, 100, 103, 120)) << "nvcc adds plain PTX.";
}

TEST(CodeTargets, WhatIsLeftOpenRefusesNoCard) {
  for (const char* options : {"-O3", "-arch=native", "-arch=all -gencode arch=compute_90,code=sm_90", "-arch=sm_",
                              "-gencode arch=compute_$(SM),code=sm_$(SM)", "-gencode arch=compute_90,code=lto_90"})
    EXPECT_EQ(cardsThatRun(options).size(), 7U) << options;
}

}  // namespace
}  // namespace launchlab::test
