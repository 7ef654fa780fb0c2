#include <fstream>

#include "core/cuda/compile/compiler.h"
#include "core/cuda/device/catalogue.h"
#include "core/engine/simulation/simulator.h"
#include "core/sim/block_order.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace engine;

RC_GTEST_PROP(BlockOrder, GivesEveryBlockOnceWheneverItSpreads, ()) {
  const auto side = [](uint64_t most) { return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(1, most)); };
  const Dim3 grid{side(20), side(6), side(4)};
  const uint64_t inOrder = side(volume(grid) + 1) - 1;
  sim::BlockOrder order(grid);
  std::set<uint64_t> seen;
  for (uint64_t turn = 0; turn < volume(grid); ++turn) {
    if (turn == inOrder) order.spread();
    const uint64_t block = order.next();
    RC_ASSERT(block < volume(grid) && seen.insert(block).second && order.numberAt(turn) == block);
    if (turn == inOrder + 1) RC_ASSERT(seen.contains(volume(grid) - 1));
  }
}

/// Its kernels are `k` and `next`, and take two buffers of integers that start unwritten.
class SpotCheck : public testing::Test {
 protected:
  void load(const std::string& first, const std::string& second = "", uint64_t bytes = 1 << 24) {
    const std::string start =
        "(int* a, int* c) { const int t = threadIdx.x, b = blockIdx.x + blockIdx.y * gridDim.x, i = b * 64 + t;\n";
    m_checker->load(
        compileProgram({.sources = {"k.cu", "extern \"C\" __global__ void k" + start + first +
                                                "}\nextern \"C\" __global__ void next" + start + second + "}"},
                        .architecture = 90,
                        .kernels = {"k", "next"}}));
    for (Address& buffer : m_buffers) {
      buffer = m_checker->allocate("buffer", bytes);
      m_checker->poison(buffer, bytes, 0x7FC0DEAD);
    }
  }

  void launch(const std::string& kernel, Dim3 grid) {
    KernelCall launch{kernel, {.grid = grid, .block = {64, 1, 1}}, {}, kernel == "k" ? 0 : 1};
    for (const Address& buffer : m_buffers)
      launch.parameters.emplace_back(reinterpret_cast<const char*>(&buffer), sizeof buffer);
    m_checker->launch(launch);
  }

  std::vector<std::string> kindsSeen() {
    m_seen = m_checker->takeObservations({"buffer"});
    std::vector<std::string> kinds;
    for (const Finding& finding : m_seen.findings) kinds.push_back(nameOf(finding.kind));
    return kinds;
  }

  std::unique_ptr<Backend> m_checker = makeSpotChecker(defaultCard(), {200'000, 0}, [](const Progress&) {});
  std::array<Address, 2> m_buffers{};
  Observations m_seen;
};

TEST_F(SpotCheck, RunsAGridWholeIfItFitsAndAgainAfterOneThatDoesNot) {
  load("a[i] = i;");
  launch("k", {65536, 1, 1});
  EXPECT_THAT(kindsSeen(), IsEmpty());
  EXPECT_THAT(m_seen.leftOut, HasSubstr("of 65,536 blocks"));
  EXPECT_THAT(m_seen.blocksRun, AllOf(testing::Gt(1000), testing::Lt(20'000)));
  launch("k", {5000, 1, 1});
  EXPECT_THAT(kindsSeen(), IsEmpty());
  EXPECT_EQ(std::tuple(m_seen.leftOut, m_seen.blocksRun, m_seen.blocksInAll), std::tuple("", 5000, 5000));
}

TEST_F(SpotCheck, ReachesTheCornersAndBothSidesOfARace) {
  load("if (blockIdx.x == 0 && blockIdx.y == gridDim.y - 1) a[-1] = t;", "if (b > 40000) a[b / 2 * 64 + t] = b;");
  launch("k", {300, 300, 1});
  EXPECT_THAT(kindsSeen(), ElementsAre("out-of-bounds"));
  launch("next", {65536, 1, 1});
  EXPECT_THAT(kindsSeen(), ElementsAre("global-race"));
}

TEST_F(SpotCheck, BlamesNoLaterLaunchForWhatMissingBlocksWouldHaveWritten) {
  for (const char* reader :
       {"c[i] = a[i ^ 4096];", "c[a[i ^ 4096]] = 1;", "while (((volatile int*)a)[i ^ 4096] != (i ^ 4096)) {}"}) {
    load("a[i] = i;", reader);
    launch("k", {65536, 1, 1});
    launch("next", {65536, 1, 1});
    EXPECT_THAT(kindsSeen(), IsEmpty()) << reader;
  }
}

TEST_F(SpotCheck, StillFindsALaterLaunchsOwnMistake) {
  load("a[i] = i;", "__shared__ int s[64]; s[t] = a[i]; c[i] = s[63 - t];");
  launch("k", {65536, 1, 1});
  launch("next", {65536, 1, 1});
  EXPECT_THAT(kindsSeen(), testing::Contains("shared-race"));
}

TEST_F(SpotCheck, WaitingForAMissingBlockIsNoHangButAnEndlessLoopIs) {
  load("volatile int* done = a; if (t == 0) { while (b > 0 && done[b - 1] == 0) {} done[b] = 1; }",
       "for (int j = t; j < 64; j += b / 65536) c[i] += j;");
  for (const Address buffer : m_buffers) m_checker->fill(buffer, 1 << 24, 0);
  launch("next", {65536, 1, 1});
  EXPECT_THAT(kindsSeen(), ElementsAre("timeout"));
  launch("k", {65536, 1, 1});
  EXPECT_THAT(kindsSeen(), IsEmpty());
  EXPECT_NE(m_seen.leftOut, "");
}

TEST_F(SpotCheck, TakesMemoryOnlyForWhatItTouches) {
  const auto residentBytes = [] {
    uint64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * 4096;
  };
  load("a[i] = i;");
  const uint64_t before = residentBytes();
  load("a[i] = i;", "", 900 << 20);
  for (int i = 0; i < 4000; ++i) m_checker->poison(m_checker->allocate("small", 4096), 4096, 1);
  launch("k", {10, 1, 1});
  EXPECT_LT(residentBytes(), before + (400 << 20));
  std::array<uint32_t, 2> ends{};
  m_checker->download({reinterpret_cast<char*>(ends.data()), sizeof ends}, m_buffers[0] + (639 * 4));
  EXPECT_THAT(ends, ElementsAre(639, 0x7FC0DEAD));
}

}  // namespace launchlab::test
