#include <fmt/core.h>

#include <map>
#include <random>

#include "core/base/error.h"
#include "tests/core/sim/ptx_bench.h"

namespace launchlab::test {
namespace {

/// The arithmetic is in the differential test. These are about the checks.
class MatrixInstructions : public testing::Test, public PtxBench {
 protected:
  /// A tile of 32 rows, `pitch` bytes apart, whose first `written` hold ones. %r1 is the address of the lane's row.
  static std::string tileOf(int pitch, int written = 32) {
    return fmt::format(R"(.shared .align 16 .b8 tile[{}]; .reg .b32 %m<8>; .reg .f32 %d<4>;
      and.b32 %r2, %t, 31; mov.u32 %r1, tile; mad.lo.u32 %r1, %r2, {}, %r1;
      setp.lt.u32 %p1, %t, {}; mov.b32 %m0, 0x3c003c00;
      @%p1 st.shared.v2.b32 [%r1], {{%m0, %m0}};
      @%p1 st.shared.v2.b32 [%r1+8], {{%m0, %m0}};
      )",
                       32 * pitch, pitch, written);
  }

  std::vector<std::string> verdictOn(const std::string& body, uint64_t threads = 32) {
    return run(load(body), out, 0, threads);
  }

  uint64_t conflictsOf(const std::string& body) {
    const auto kernel = start(load(body), out, 0, 32);
    kernel->run();
    uint64_t conflicts = 0;
    for (const sim::LineCost& cost : kernel->machine().costs) conflicts += cost.bankConflicts;
    return conflicts;
  }

  const uint64_t out = allocate("out", 64);
  const std::string loadFour = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%m0, %m1, %m2, %m3}, [%r1];\n";
  const std::string product =
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%d0, %d1, %d2, %d3}, {%m0, %m1, %m2, %m3}, "
      "{0x40004000, 0x40004000}, {0f00000000, 0f00000000, 0f00000000, 0f00000000};\n";
};

TEST_F(MatrixInstructions, ARowMustBeAlignedAndInsideASharedArray) {
  EXPECT_THAT(verdictOn(tileOf(16) + loadFour + product + "st.global.f32 [%ai], %d3;"), IsEmpty());
  EXPECT_THAT(wordsAt(out, 32), testing::Each(std::bit_cast<uint32_t>(32.0F)));
  EXPECT_THAT(verdictOn(tileOf(24) + loadFour),
              ElementsAre(AllOf(HasSubstr("thread 1 "), HasSubstr("starts 8 bytes past a multiple of 16"))));
  EXPECT_THAT(verdictOn(tileOf(16) + "add.u32 %r1, %r1, 16;" + loadFour), ElementsAre(HasSubstr("tile[256] is read")));
  EXPECT_THAT(verdictOn(tileOf(16) + "stmatrix.sync.aligned.m8n8.x1.shared.b16 [%r1+400], {%m0};"),
              ElementsAre(HasSubstr("tile[256] is written")));
  EXPECT_THAT(verdictOn(tileOf(16) + "ldmatrix.sync.aligned.m8n8.x1.b16 {%m0}, [%a];"),
              ElementsAre(HasSubstr("only on shared memory")));
}

TEST_F(MatrixInstructions, LanesThatGiveNoRowMayHoldAnyAddress) {
  EXPECT_THAT(verdictOn(tileOf(16) + R"(setp.ge.u32 %p2, %t, 16; @%p2 mov.u32 %r1, 3;
    ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%m0, %m1}, [%r1];)"),
              IsEmpty());
}

TEST_F(MatrixInstructions, RowsRaceWithOtherWarpsButNotWithTheirOwn) {
  EXPECT_THAT(verdictOn(tileOf(16) + loadFour, 64), Contains(HasSubstr("tile[0] is read by thread 32")));
  EXPECT_THAT(verdictOn(tileOf(16) + "bar.sync 0;" + loadFour, 64), IsEmpty());
  const std::string store = tileOf(16, 0) + R"(@%p1 ret; setp.lt.u32 %p2, %t, 32;
    @%p2 stmatrix.sync.aligned.m8n8.x4.shared.b16 [%r1], {%t, %t, %t, %t};)";
  const std::string read = "ld.shared.u32 %r3, [tile+20]; st.global.u32 [%ai], %r3;";
  EXPECT_THAT(verdictOn(store + read), IsEmpty());
  EXPECT_THAT(wordsAt(out), ElementsAre(5));
  EXPECT_THAT(verdictOn(store + read, 64), ElementsAre(HasSubstr("tile[")));
}

TEST_F(MatrixInstructions, AnUnwrittenRowSpoilsOnlyItsOwnSums) {
  // The last eight addresses are the second halves of rows 8 to 15.
  const auto branchingOn = [&](const std::string& sum) {
    return verdictOn(tileOf(16, 24) + loadFour + product + "setp.eq.f32 %p2, " + sum + ", 0f00000000; @%p2 ret;");
  };
  EXPECT_THAT(branchingOn("%d1"), IsEmpty());
  EXPECT_THAT(branchingOn("%d2"), ElementsAre(HasSubstr("tile[192] is read by thread 24")));
}

TEST_F(MatrixInstructions, EachMatrixHasItsOwnBankConflicts) {
  const auto added = [&](int pitch) { return conflictsOf(tileOf(pitch) + loadFour) - conflictsOf(tileOf(pitch)); };
  EXPECT_EQ(added(128), 4 * 7);
  EXPECT_EQ(added(64), 4 * 3);
  EXPECT_EQ(added(144), 0);
}

TEST_F(MatrixInstructions, AWarpMustRunThemWhole) {
  const std::string start = tileOf(16) + loadFour + "setp.ge.u32 %p2, %t, 20;";
  EXPECT_THAT(verdictOn(start + "@%p2 ret;" + product),
              ElementsAre(AllOf(HasSubstr("only 20 of warp 0"), HasSubstr("thread 20 of block 0 has ended"))));
  EXPECT_THAT(verdictOn(start + "@%p2 bra past;" + loadFour + "past: bar.sync 0;"),
              ElementsAre(AllOf(HasSubstr("run ldmatrix together"), HasSubstr("goes another way"))));
  EXPECT_THAT(verdictOn(tileOf(16) + loadFour, 16), ElementsAre(HasSubstr("a multiple of 32 threads")));
  // Lanes that part and come back are whole again.
  EXPECT_THAT(verdictOn(start + "@%p2 bra away; back:" + product + "ret; away: add.u32 %r2, %r2, 1; bra back;"),
              IsEmpty());
}

TEST_F(MatrixInstructions, OtherFormsAreRefusedByName) {
  for (const std::string form :
       {"ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%m0, %m1}, [%r1]",
        "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e2m1.f32 {%d0}, {%m0}, {%m0}, {%d0}",
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.bf16.f32 {%d0}, {%m0}, {%m0}, {%d0}"}) {
    EXPECT_THAT([&] { verdictOn(tileOf(16) + form + ";"); },
                testing::ThrowsMessage<UnsupportedError>(HasSubstr(form.substr(0, form.find(' ')))));
  }
}

/// Shared memory holds small whole numbers, so that a product is exact.
class Wgmma : public testing::Test, public PtxBench {
 protected:
  /// `tiles` has A and then B, both with rows of 32 bytes. Each word holds its own number modulo 7, and a one.
  /// %rd1 and %rd2 describe them.
  static std::string filled(unsigned words = 2560, const std::string& mask = "and.b32 %r1, %r1, 0x3FFFF;") {
    return fmt::format(R"(.shared .align 4 .b8 before[4]; .shared .align 1024 .b8 tiles[10240];
      .reg .f32 %d<128>; .reg .b16 %h; .reg .b32 %w;
      mov.u32 %r2, %t;
      fill: rem.u32 %r3, %r2, 7; cvt.rn.f16.u32 %h, %r3; mov.b32 %w, {{%h, 0x3c00}};
      mov.u32 %r1, tiles; mad.lo.u32 %r1, %r2, 4, %r1; st.shared.b32 [%r1], %w;
      add.u32 %r2, %r2, %ntid.x; setp.lt.u32 %p1, %r2, {}; @%p1 bra fill;
      mov.u32 %r1, tiles; {} shr.u32 %r1, %r1, 4; cvt.u64.u32 %rd1, %r1;
      or.b64 %rd1, %rd1, 0x1000080000; add.u64 %rd2, %rd1, 128;
      fence.proxy.async;
      )",
                       words, mask);
  }

  static std::string multiplied(unsigned n = 8, int keeps = 0) {
    std::string sums = "%d0";
    for (unsigned i = 1; i < n / 2; ++i) sums += fmt::format(", %d{}", i);
    return fmt::format(
        "wgmma.fence.sync.aligned;\nwgmma.mma_async.sync.aligned.m64n{}k16.f32.f16.f16 {{{}}}, %rd1, %rd2, {}, 1, 1, "
        "0, "
        "0;\nwgmma.commit_group.sync.aligned;\n",
        n, sums, keeps);
  }
  static std::string waited(int left = 0) { return fmt::format("wgmma.wait_group.sync.aligned {};\n", left); }

  /// With no swizzle, eight rows' first 16 bytes lie together, and their second 128 bytes on.
  static float expected(unsigned row, unsigned column) {
    float sum = 8;
    for (unsigned k = 0; k < 8; ++k) {
      const auto word = [k](unsigned line) { return (line / 8 * 64) + (line % 8 * 4) + (k / 4 * 32) + (k % 4); };
      sum += static_cast<float>((word(row) % 7) * ((512 + word(column)) % 7));
    }
    return sum;
  }

  std::vector<std::string> verdictOn(const std::string& body, uint64_t threads = 128) {
    return run(load(body), out, 0, threads);
  }

  const uint64_t out = allocate("out", 256);
  const std::string ready = filled() + "bar.sync 0;\n";
  const std::string refill = "bar.sync 0; mov.u32 %r1, tiles; mad.lo.u32 %r1, %t, 4, %r1; st.shared.b32 [%r1], 0;\n";
};

TEST_F(Wgmma, EveryWidthGivesTheProduct) {
  for (unsigned n = 8; n <= 256; n += 8) {
    ASSERT_THAT(verdictOn(ready + multiplied(n) + waited() + fmt::format("st.global.f32 [%ai], %d{};", (n / 2) - 1)),
                IsEmpty());
    for (unsigned t = 0; const uint32_t word : wordsAt(out, 128)) {
      ASSERT_EQ(std::bit_cast<float>(word), expected((t / 32 * 16) + (t % 32 / 4) + 8, n - 7 + (t % 4 * 2))) << n;
      ++t;
    }
  }
}

TEST_F(Wgmma, ADescriptorMayBeMadeFromAWholeAddress) {
  EXPECT_THAT(verdictOn(filled(2560, "") + "bar.sync 0;" + multiplied() + waited() + "st.global.f32 [%ai], %d0;"),
              IsEmpty());
  EXPECT_EQ(std::bit_cast<float>(wordsAt(out)[0]), expected(0, 0));
  EXPECT_THROW(verdictOn(filled(2560, "and.b32 %r5, %r1, 0x3FFFF;") + "bar.sync 0;" + multiplied()), UnsupportedError);
}

TEST_F(Wgmma, ItsReadsLastUntilItsWait) {
  const auto isRace = ElementsAre(AllOf(HasSubstr("tiles["), HasSubstr("the wgmma that")));
  EXPECT_THAT(verdictOn(ready + multiplied() + waited() + refill), IsEmpty());
  EXPECT_THAT(verdictOn(ready + multiplied() + refill + waited()), isRace);
  EXPECT_THAT(verdictOn(ready + multiplied() + waited(1) + refill + waited()), isRace);
  EXPECT_THAT(verdictOn(filled() + multiplied() + waited()), Contains(HasSubstr("the wgmma that")));
}

TEST_F(Wgmma, ADescriptorMustStayInItsArray) {
  EXPECT_THAT(verdictOn(ready + "add.u64 %rd2, %rd2, 1;" + multiplied(256) + waited()),
              ElementsAre(HasSubstr("reads B up to byte 10,256 of 'tiles', which has 10,240 bytes")));
  for (const char* start : {"sub.u64 %rd1, %rd1, 128;", "add.u64 %rd1, %rd1, 9000;"})
    EXPECT_THAT(verdictOn(ready + start + multiplied() + waited()),
                ElementsAre(AllOf(HasSubstr("descriptor of A"), HasSubstr("where the block has no array"))));
}

TEST_F(Wgmma, AnUnwrittenColumnSpoilsOnlyItsOwnSums) {
  const auto branchingOn = [&](const std::string& sum) {
    return verdictOn(filled(512 + 64) + "bar.sync 0;" + multiplied(16) + waited() + "setp.eq.f32 %p2, " + sum +
                     ", 0f00000000; @%p2 ret;");
  };
  EXPECT_THAT(branchingOn("%d3"), IsEmpty());
  EXPECT_THAT(branchingOn("%d4"), ElementsAre(HasSubstr("tiles[1152] is read")));
}

TEST_F(Wgmma, ItNeedsAWholeWarpgroup) {
  const std::string rest = multiplied() + waited();
  EXPECT_THAT(verdictOn(ready + rest, 256), IsEmpty());
  EXPECT_THAT(verdictOn(ready + "setp.ge.u32 %p2, %t, 128; @%p2 ret;" + rest, 160), IsEmpty());
  EXPECT_THAT(verdictOn(ready + rest, 64), ElementsAre(HasSubstr("the block has only 64")));
  EXPECT_THAT(verdictOn(ready + "setp.lt.u32 %p2, %t, 32; @%p2 ret;" + rest, 160),
              Contains(HasSubstr("warp 0 has ended without it")));
}

TEST_F(Wgmma, AnEarlyUseOfItsSumsIsNamedOnlyWherePtxasLetsItPass) {
  const std::string use = "st.global.f32 [%ai], %d1;\n";
  const std::string twice = multiplied() + multiplied(8, 1);
  EXPECT_THAT(verdictOn(ready + twice + waited(1) + use), ElementsAre(HasSubstr("may still be adding to them")));
  EXPECT_THAT(verdictOn(ready + twice + waited(1) + waited() + use), IsEmpty());
  EXPECT_THAT(verdictOn(ready + twice + use), IsEmpty());
  EXPECT_THAT(verdictOn(ready + multiplied() + waited(1) + use), IsEmpty());
  EXPECT_THAT(verdictOn(ready + multiplied() + waited() + multiplied(8, 1) + waited(1) + use), IsEmpty());
  EXPECT_THAT(verdictOn(ready + "again:" + twice + waited(1) + use + "@%p1 bra again;"), IsEmpty());
}

TEST_F(Wgmma, ListenersHearOfEachPieceThatItReads) {
  struct Counter : sim::Listener {
    void accessed(const sim::Warp& /*warp*/, const sim::AccessEvent& event) override {
      sim::forEachLane(event.writes ? 0 : event.lanes, [&](unsigned lane) { ++reads[event.offsets[lane]]; });
    }
    std::map<int64_t, int> reads;
  } counter;
  const auto kernel = start(load(ready + multiplied() + waited()), out, 0, 128);
  kernel->listen(counter, {sim::Topic::Accesses});
  kernel->run();
  EXPECT_EQ(counter.reads.size(), (2048 + 256) / 16);
  EXPECT_EQ(counter.reads[2032], 1);
  EXPECT_EQ(counter.reads[2048], 4);
}

TEST_F(MatrixInstructions, AnyMixOfShapesAndTypesRunsOrIsRefused) {
  std::mt19937 random(16);
  const auto oneOf = [&]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const auto list = [](unsigned bits) {
    std::string items = "{%w";
    for (unsigned i = 1; i < bits / 1024; ++i) items += ", %w";
    return items + "}";
  };
  using Type = std::pair<const char*, unsigned>;
  int ran = 0;
  for (int i = 0; i < 400; ++i) {
    const auto [factor, bits] = oneOf({Type{"f16", 16}, {"bf16", 16}, {"tf32", 32}, {"e4m3", 8}, {"s8", 8}, {"u4", 4}});
    const auto [sums, sumBits] = oneOf({Type{"f16", 16}, {"f32", 32}, {"s32", 32}});
    const auto [opcode, thinning] = oneOf({Type{"mma", 1}, {"mma.sp", 2}, {"wmma.mma", 1}});
    const unsigned m = oneOf({8U, 16U, 16U, 32U});
    const unsigned n = oneOf({8U, 8U, 8U, 16U, 32U});
    const unsigned k = oneOf({64U, 128U, 256U, 512U, 1024U}) / bits;
    const std::string name =
        fmt::format("{0}.sync.aligned.row.col.m{1}n{2}k{3}.{4}.{5}.{5}.{4}", opcode, m, n, k, sums, factor);
    try {
      EXPECT_THAT(verdictOn(fmt::format(".reg .b32 %w; not.b32 %w, %t; {0} {1}, {2}, {3}, {1}, %w, 0;", name,
                                        list(m * n * sumBits), list(m * k * bits / thinning), list(n * k * bits))),
                  IsEmpty());
      ++ran;
    } catch (const UnsupportedError& refusal) {
      EXPECT_THAT(refusal.what(), HasSubstr(name));
    }
  }
  EXPECT_GT(ran, 10);
}

}  // namespace
}  // namespace launchlab::test
