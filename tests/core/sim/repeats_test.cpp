#include "core/sim/repeats.h"

#include "tests/core/sim/ptx_bench.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
namespace {

constexpr const char* copiesAToB = "ld.global.u32 %r1, [%ai]; add.u32 %r1, %r1, 1; st.global.u32 [%bi], %r1;";
constexpr const char* addsToB = "ld.global.u32 %r1, [%ai]; atom.global.add.u32 %r2, [%b], %r1;";
constexpr const char* doublesInPlace = "ld.global.u32 %r1, [%ai]; add.u32 %r1, %r1, %r1; st.global.u32 [%ai], %r1;";
constexpr const char* writesWhereOdd = R"(
  ld.global.u32 %r1, [%ai];
  and.b32 %r2, %r1, 1;
  setp.ne.u32 %p1, %r2, 0;
  @%p1 st.global.u32 [%bi], %r1;)";

/// Launches of eight threads on two buffers, with or without reuse.
class RepeatBench : public PtxBench {
 public:
  explicit RepeatBench(bool reuses = true) : m_reuses(reuses) {}

  /// Whether it was spared.
  bool launch(const std::string& body, uint64_t first, uint64_t second) {
    sim::LoadedModule*& module = m_modules[body];
    if (module == nullptr) module = &load(body);
    const std::string identity = body + bytesOf(first) + bytesOf(second);
    if (m_reuses && m_repeats.replay(identity, gpu.memory()) != nullptr) return true;
    const auto running = start(*module, first, second, 8);
    running->run();
    m_repeats.learn(identity, running->machine(), {});
    return false;
  }

  void set(uint64_t address, uint32_t word, uint64_t words = 8) { gpu.memory().fill(address, words * 4, word); }

  uint64_t a = allocate("a", 8);
  uint64_t b = allocate("b", 8);

 private:
  bool m_reuses;
  sim::Repeats m_repeats;
  std::map<std::string, sim::LoadedModule*> m_modules;
};

class Repeating : public testing::Test, public RepeatBench {};

TEST_F(Repeating, SparesALaunchThatRewritesItsOutputUntilItsInputChanges) {
  EXPECT_FALSE(launch(copiesAToB, a, b));
  EXPECT_TRUE(launch(copiesAToB, a, b));
  set(a + 28, 6, 1);
  EXPECT_FALSE(launch(copiesAToB, a, b));
  EXPECT_EQ(wordsAt(b + 28)[0], 7U);
}

TEST_F(Repeating, PutsBackAnOutputThatIsClearedEachTime) {
  set(a, 3);
  int spared = 0;
  for (int round = 0; round < 10; ++round) {
    set(b, 0);
    spared += launch(addsToB, a, b) ? 1 : 0;
    EXPECT_EQ(wordsAt(b)[0], 24U);
  }
  EXPECT_EQ(spared, 8);
}

TEST_F(Repeating, RunsALaunchThatBuildsOnItsOwnOutput) {
  set(a, 1);
  for (int round = 0; round < 10; ++round) EXPECT_FALSE(launch(doublesInPlace, a, b));
  EXPECT_EQ(wordsAt(a)[0], 1024U);
}

TEST_F(Repeating, SeesWhatTheHostWritesToAdoptedPages) {
  std::array<uint32_t, 8> pages{};
  const uint64_t shared = gpu.memory().adopt("shared", {reinterpret_cast<char*>(pages.data()), sizeof pages}).address;
  launch(copiesAToB, shared, b);
  launch(copiesAToB, shared, b);
  EXPECT_TRUE(launch(copiesAToB, shared, b));
  pages[0] = 41;
  EXPECT_FALSE(launch(copiesAToB, shared, b));
  EXPECT_EQ(wordsAt(b)[0], 42U);
}

TEST_F(Repeating, TellsNeverWrittenMemoryFromZeros) {
  launch(writesWhereOdd, a, b);
  set(a, 0);
  launch(writesWhereOdd, a, b);
  gpu.memory().fill(a, 32, 0, sim::neverWritten);
  EXPECT_FALSE(launch(writesWhereOdd, a, b));
  EXPECT_THAT(messages(), testing::ElementsAre(testing::HasSubstr("before anything has written it")));
}

RC_GTEST_PROP(RepeatedLoops, LeaveMemoryAsSimulatingEveryLaunchDoes, ()) {
  const auto loop =
      *rc::gen::resize(6, rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, 64))));
  RepeatBench reusing;
  RepeatBench plain(false);
  for (int round = 0; round < 6; ++round) {
    for (const int step : loop) {
      for (RepeatBench* bench : {&reusing, &plain}) {
        const auto [first, second] = step % 2 == 0 ? std::pair(bench->a, bench->b) : std::pair(bench->b, bench->a);
        if (step < 32)
          bench->launch(std::array{copiesAToB, addsToB, doublesInPlace, writesWhereOdd}[step / 8], first, second);
        else if (step < 48)
          bench->set(first, step / 2 % 4);
        else
          bench->set(first + (step / 2 % 8 * 4), round / 3, 1);
      }
      RC_ASSERT(reusing.wordsAt(reusing.a, 8) == plain.wordsAt(plain.a, 8));
      RC_ASSERT(reusing.wordsAt(reusing.b, 8) == plain.wordsAt(plain.b, 8));
    }
  }
}

}  // namespace
}  // namespace launchlab::test
