#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/core/sim/ptx_bench.h"

namespace launchlab::test {
namespace {

/// All that a launch leaves.
struct Aftermath {
  std::vector<std::string> findings;
  std::vector<uint32_t> words;
  std::vector<sim::Definedness> states;
  std::vector<sim::RegionUse> uses;
  std::vector<std::array<uint64_t, 5>> costs;
  uint64_t instructions = 0;

  bool operator==(const Aftermath&) const = default;
};

struct GridTrial {
  std::string body;
  uint64_t threads = 128;
  uint64_t blocks = 200;
  bool outputIsWritten = true;
  bool checks = true;
  bool ranSideBySide = false;

  /// Each thread has room for 16 bytes in the buffers a and b, and in the shared array s.
  Aftermath on(uint64_t cores) {
    PtxBench bench{sim::VirtualGpu(1, checks)};
    const uint64_t words = threads * blocks * 4;
    const std::array buffers{bench.allocate("a", words), bench.allocate("b", words)};
    std::vector<float> numbers(words);
    for (size_t i = 0; i < words; ++i) numbers[i] = 1 / static_cast<float>(i + 1);
    bench.gpu.memory().write(buffers[0], {reinterpret_cast<const char*>(numbers.data()), words * 4});
    bench.gpu.memory().fill(buffers[1], words * 4, 0x40404040,
                            outputIsWritten || !checks ? sim::defined : sim::neverWritten);
    sim::LaunchRequest request{{.grid = {blocks, 1, 1}, .block = {threads, 1, 1}},
                               {PtxBench::bytesOf(buffers[0]), PtxBench::bytesOf(buffers[1])}};
    request.blocksResident = 256;
    request.budget.cores = cores;
    const std::string declarations = fmt::format(".shared .align 16 .b8 s[{}];", threads * 16);
    const auto run = bench.gpu.start(bench.load(body, declarations).kernel("k"), std::move(request));
    run->run();
    ranSideBySide = run->ranSideBySide();

    Aftermath left;
    left.findings = bench.messages();
    left.instructions = run->machine().instructionsRun;
    for (const sim::LineCost& cost : run->machine().costs)
      left.costs.push_back({cost.instructions, cost.lanes, cost.sectors, cost.idealSectors, cost.bankConflicts});
    for (const uint64_t buffer : buffers) {
      std::ranges::copy(bench.wordsAt(buffer, words), std::back_inserter(left.words));
      const sim::Region& region = *bench.gpu.memory().near(buffer);
      left.uses.push_back(region.use);
      for (uint64_t i = 0; i < region.bytes && region.undefinedBytes != 0; ++i)
        left.states.push_back(region.stateAt(i));
    }
    return left;
  }

  /// Returns its findings.
  std::vector<std::string> expectTheSameOnAnyCores() {
    const Aftermath inOrder = on(0);
    for (const uint64_t cores : {1, 2, 16}) {
      const Aftermath left = on(cores);
      EXPECT_EQ(left.findings, inOrder.findings) << cores << " cores\n" << body;
      EXPECT_EQ(left.costs, inOrder.costs) << cores << " cores\n" << body;
      EXPECT_TRUE(left == inOrder) << cores << " cores\n" << body;
    }
    return inOrder.findings;
  }
};

/// Writes kernels that are mostly right: threads keep to their own elements, or meet at a barrier first.
class KernelDice {
 public:
  explicit KernelDice(unsigned seed) : m_random(seed) {}

  GridTrial roll() {
    GridTrial trial;
    trial.threads = pick<uint64_t>({32, 48, 64, 128});
    trial.blocks = pick<uint64_t>({4, 7, 150});
    trial.outputIsWritten = oneIn(2);
    trial.checks = !oneIn(8);
    m_stride = pick({4, 4, 16, 8, 1, 2});
    trial.body = "mov.u32 %r0, %i; mad.lo.u32 %r7, %ctaid.x, %ntid.x, 0;\n";
    if (!oneIn(6))
      trial.body +=
          "mov.u64 %rd0, s; mad.wide.u32 %rd1, %t, 16, %rd0; st.shared.v4.u32 [%rd1], {%t, %i, %t, %i}; bar.sync 0;\n";
    for (int steps = pick({2, 4, 6}); steps != 0; --steps) trial.body += step();
    return trial;
  }

 private:
  bool oneIn(unsigned count) { return m_random() % count == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[m_random() % choices.size()];
  }

  std::string step() {
    const bool inShared = oneIn(2);
    const bool writes = oneIn(2);
    const std::string element = oneIn(writes ? 4 : 2) ? anothersElement(inShared) : "mov.u32 %r1, %t;";
    const char* base = oneIn(writes ? 4 : 2) ? "%a" : "%b";
    std::string text =
        element + (inShared ? "mov.u64 %rd0, s;" : fmt::format("add.u32 %r1, %r1, %r7; mov.u64 %rd0, {};", base));
    text += fmt::format("mad.wide.u32 %rd1, %r1, {}, %rd0; setp.lt.u32 %p0, %t, {};", m_stride, pick({1, 16, 40}));
    text += oneIn(4) ? "@%p0 " : "";
    text += access(inShared ? "shared" : "global", writes);
    return text + (oneIn(3) ? "\n" : pick({"bar.sync 0;\n", "bar.sync 0;\n", "bar.sync 0;\n", "bar.warp.sync -1;\n"}));
  }

  std::string anothersElement(bool inShared) {
    if (!inShared && oneIn(8)) return "add.u32 %r1, %t, 1;";
    if (!inShared && oneIn(8)) return "setp.eq.u32 %p1, %ctaid.x, 3; selp.u32 %r1, -1, 0, %p1; add.u32 %r1, %r1, %t;";
    return pick({"xor.b32 %r1, %t, 1;", "sub.u32 %r1, %ntid.x, %t; sub.u32 %r1, %r1, 1;", "shr.u32 %r1, %t, 3;",
                 "mul.lo.u32 %r1, %t, 7; rem.u32 %r1, %r1, %ntid.x;", "and.b32 %r1, %t, 15;"});
  }

  std::string access(const char* space, bool writes) {
    const int bytes = oneIn(4) ? std::min(m_stride, pick({1, 2, 4})) : m_stride;
    if (bytes == 4 && writes && oneIn(4)) return fmt::format("red.{}.add.f32 [%rd1], %r0;", space);
    if (bytes == 4 && !writes && oneIn(3))
      return fmt::format("ld.{0}.u32 %r2, [%rd1]; ld.{0}.u32 %r3, [%rd1+{1}]; mad.lo.u32 %r0, %r2, %r3, %r0;", space,
                         pick({0, 4, 4, 64}));
    const std::string type = bytes > 4 ? fmt::format("v{}.u32", bytes / 4) : fmt::format("u{}", bytes * 8);
    const char* wide = bytes == 8 ? "{%r2, %r3}" : "{%r2, %r3, %r4, %r5}";
    const char* values = bytes > 4 ? wide : "%r2";
    if (!writes) return fmt::format("ld.{}.{} {}, [%rd1]; mad.lo.u32 %r0, %r0, 3, %r2;", space, type, values);
    return fmt::format("mov.u32 %r2, %r0; st.{}.{} [%rd1], {};", space, type, values);
  }

  std::mt19937 m_random;
  int m_stride = 4;
};

TEST(SideBySide, RandomKernelsEndAsTheyDoInOrder) {
  const int seeds = std::getenv("LAUNCHLAB_SEEDS") != nullptr ? std::atoi(std::getenv("LAUNCHLAB_SEEDS")) : 150;
  int kept = 0;
  int blamed = 0;
  for (int seed = 0; seed < seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    GridTrial trial = KernelDice(seed).roll();
    blamed += trial.expectTheSameOnAnyCores().empty() ? 0 : 1;
    kept += trial.ranSideBySide ? 1 : 0;
  }
  EXPECT_GT(kept, seeds / 5);
  EXPECT_GT(blamed, seeds / 5);
}

/// Enough work in each block for every core to join.
const std::string busyWork = "mov.u32 %r6, 0; again: add.u32 %r6, %r6, 1; setp.lt.u32 %p3, %r6, 150; @%p3 bra again;";

TEST(SideBySide, UpdatesInPlaceAndSumsOfFloatsAreIndependent) {
  for (const char* body :
       {"ld.global.u32 %r0, [%ai]; add.u32 %r0, %r0, %i; st.global.u32 [%ai], %r0;",
        "ld.global.u32 %r0, [%ai]; red.global.add.f32 [%b], %r0;",
        "ld.global.u32 %r0, [%ai]; and.b32 %r1, %i, 7; mad.wide.u32 %rd0, %r1, 4, %b; atom.global.add.f32 %r2, [%rd0], "
        "%r0;",
        "st.global.u32 [%bi], %i; bar.sync 0; xor.b32 %r0, %i, 127; mad.wide.u32 %rd0, %r0, 4, %b; ld.global.u32 %r1, "
        "[%rd0]; st.global.u32 [%ai], %r1;"}) {
    GridTrial trial{busyWork + body};
    EXPECT_THAT(trial.expectTheSameOnAnyCores(), testing::IsEmpty());
    EXPECT_TRUE(trial.ranSideBySide) << body;
  }
}

TEST(SideBySide, WarpsTakeTheSameTurnsWhicheverBlockRanBefore) {
  GridTrial trial{"ld.global.u32 %r0, [%ai]; mov.u32 %r1, 0; round:" + busyWork +
                  "red.global.add.f32 [%b], %r0; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 30; @%p0 bra round;"};
  trial.blocks = 40;
  EXPECT_THAT(trial.expectTheSameOnAnyCores(), testing::IsEmpty());
}

TEST(SideBySide, AMistakeInOneLateBlockIsUndoneAndFoundInOrder) {
  const std::string update =
      "ld.global.u32 %r0, [%ai]; add.u32 %r0, %r0, 1; st.global.u32 [%ai], %r0; red.global.add.u32 [%b+4], 1;"
      "setp.eq.u32 %p0, %i, 19201;";
  for (const char* mistake :
       {"@%p0 st.global.u32 [%a+1024], 5;", "@%p0 ld.global.u32 %r0, [%a+1024]; st.global.u32 [%ai], %r0;",
        "@%p0 st.global.u32 [%ai+4], 5;", "@%p0 st.global.u32 [%a+-4], 5;", "@%p0 st.global.u32 [%b+4], 5;",
        "stay: @%p0 bra stay;"}) {
    GridTrial trial{busyWork};
    trial.body += update + mistake;
    EXPECT_THAT(trial.expectTheSameOnAnyCores(), testing::Not(testing::IsEmpty())) << mistake;
  }
}

TEST(SideBySide, AWordThatTwoBlocksReadCannotThenBeWrittenByOne) {
  GridTrial trial{busyWork +
                  "setp.eq.u32 %p0, %t, 0; ld.global.u32 %r0, [%a]; st.global.u32 [%bi], %r0; bar.sync 0;"
                  "setp.eq.u32 %p0, %i, 19200; @%p0 st.global.u32 [%a], 1;"};
  EXPECT_THAT(trial.expectTheSameOnAnyCores(), testing::Not(testing::IsEmpty()));
}

TEST(SideBySide, BlocksThatCountOnEachOtherRunInOrder) {
  GridTrial trial{busyWork + "atom.global.add.u32 %r0, [%a], 1; st.global.u32 [%bi], %r0;"};
  EXPECT_THAT(trial.expectTheSameOnAnyCores(), testing::IsEmpty());
  EXPECT_FALSE(trial.ranSideBySide);
}

TEST(SideBySide, ARegisterThatNothingSetIsTheSameWhicheverBlockRanBefore) {
  GridTrial trial{busyWork + "add.u32 %r0, %r0, %i; st.global.u32 [%bi], %r0;"};
  trial.expectTheSameOnAnyCores();
  EXPECT_TRUE(trial.ranSideBySide);
}

TEST(SideBySide, ABlockMayUpdateMoreLinesThanItRemembers) {
  GridTrial trial{R"(
    mov.u64 %rd0, %ai; mov.u32 %r1, 0; setp.ge.u32 %p1, %ctaid.x, 1; @%p1 bra done;
    again: ld.global.u8 %r0, [%rd0]; add.u32 %r0, %r0, 1; st.global.u8 [%rd0], %r0;
    add.u64 %rd0, %rd0, 128; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 12000; @%p0 bra again; done:)"};
  trial.threads = 32;
  trial.blocks = 3001;
  EXPECT_THAT(trial.expectTheSameOnAnyCores(), testing::IsEmpty());
  EXPECT_TRUE(trial.ranSideBySide);
}

}  // namespace
}  // namespace launchlab::test
