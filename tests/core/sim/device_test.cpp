#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "core/sim/instructions/minifloat.h"
#include "tests/core/sim/ptx_bench.h"

namespace launchlab::test {
namespace {

TEST(Minifloat, RoundsToTheNearestCodeAndTiesToEven) {
  for (const sim::Minifloat format :
       {sim::e4m3Format, sim::e5m2Format, sim::e2m3Format, sim::e3m2Format, sim::e2m1Format}) {
    for (uint32_t code = 0; code < format.greatest; ++code) {
      const double middle = (sim::fromMinifloat(code, format) + sim::fromMinifloat(code + 1, format)) / 2;
      EXPECT_EQ(sim::toMinifloat(std::nextafter(middle, 0), format), code);
      EXPECT_EQ(sim::toMinifloat(middle, format), code + (code % 2));
      EXPECT_EQ(sim::toMinifloat(-std::nextafter(middle, 1e9), format), format.sign() | (code + 1));
    }
    EXPECT_EQ(sim::toMinifloat(HUGE_VAL, format), format.greatest);
  }
}

TEST(Minifloat, ConversionsThatAnH100LacksFollowTheirFormats) {
  PtxBench bench;
  const uint64_t out = bench.allocate("out", 5);
  const std::string body = R"(.reg .b8 %b8; .reg .b16 %h;
    cvt.rn.satfinite.e2m1x2.f32 %b8, -100.0, 1.5; cvt.u32.u8 %r0, %b8; cvt.rn.f16x2.e2m1x2 %r1, %b8;
    cvt.rn.satfinite.relu.e3m2x2.f32 %h, 28.0, -1.0; cvt.u32.u16 %r2, %h;
    cvt.rp.satfinite.ue8m0x2.f32 %h, 3.0, 0.5; cvt.u32.u16 %r3, %h; cvt.rn.bf16x2.ue8m0x2 %r4, %h;
    st.global.v4.u32 [%a], {%r0, %r1, %r2, %r3}; st.global.u32 [%a+16], %r4;)";
  EXPECT_THAT(bench.run(bench.load(body), out), IsEmpty());
  EXPECT_THAT(bench.wordsAt(out, 5), ElementsAre(0xf3, 0xc6003e00, 0x1f00, 0x817e, 0x40803f00));
}

TEST(Clocks, CountOnlyTheirOwnBlocksWork) {
  const std::string body = R"(mul.lo.u32 %r0, %i, %i;
    work: sub.u32 %r0, %r0, 1; setp.gt.s32 %p0, %r0, 0; @%p0 bra work;
    nanosleep.u32 500; mov.u32 %r1, %clock; mov.u32 %r2, %clock_hi; add.u32 %r1, %r1, %r2; st.global.u32 [%ai], %r1;)";
  const auto timesOf = [&](uint64_t blocks, const sim::BlockOrder& order) {
    PtxBench bench;
    const uint64_t out = bench.allocate("out", blocks);
    const std::string address = PtxBench::bytesOf(out);
    bench.gpu
        .start(bench.load(body).kernel("k"),
               {.config = {.grid = {blocks, 1, 1}}, .parameters = {address, address}, .order = order})
        ->run();
    return bench.wordsAt(out, blocks);
  };
  const std::vector<uint32_t> all = timesOf(64, sim::BlockOrder({64, 1, 1}));
  EXPECT_GT(all[1], 500U);
  EXPECT_EQ(all[10] - all[1], 99U * 3);
  EXPECT_EQ(timesOf(64, sim::BlockOrder::only({64, 1, 1}, 40))[40], all[40]);
}

TEST(DeviceHeap, HoldsWhatAnH200DoesAndLittleMore) {
  // How many blocks of each size its default heap gave.
  const std::map<uint64_t, uint64_t> measured{{1, 90670},   {64, 90670},  {65, 45335},  {160, 30223}, {304, 22667},
                                              {400, 15111}, {545, 11333}, {1024, 3778}, {4096, 1888}, {6000, 1259},
                                              {16384, 472}, {50000, 157}, {65536, 78},  {262144, 26}, {1 << 20, 6},
                                              {7 << 20, 1}, {8 << 20, 0}};
  for (const auto& [bytes, real] : measured) {
    sim::GlobalMemory memory;
    sim::DeviceHeap heap(memory);
    uint64_t held = 0;
    while (heap.allocate(bytes, 1, {}) != nullptr) ++held;
    EXPECT_GE(held, real) << bytes;
    EXPECT_LE(held, real + (real / 100)) << bytes;
  }
}

TEST(DeviceHeap, LiveBlocksNeverShareAnAddressOrAByte) {
  sim::GlobalMemory memory;
  sim::DeviceHeap heap(memory);
  heap.limit = saturated;
  std::mt19937_64 random(1);
  std::vector<std::pair<uint64_t, char>> live;
  for (int step = 0; step < 20'000; ++step) {
    const uint64_t alignment = uint64_t{1} << (random() % 13);
    const sim::DeviceHeap::Block& made =
        *heap.allocate(1 + (random() % (uint64_t{1} << (random() % 17))), alignment, {"k.cu", step % 3});
    ASSERT_EQ(made.address % std::max<uint64_t>(alignment, 16), 0U);
    ASSERT_EQ(made.slab->region->stateAt(made.offset), sim::neverWritten);
    std::memset(made.data(), step, made.bytes);
    made.slab->region->mark(made.offset, made.bytes, sim::defined);
    live.emplace_back(made.address, static_cast<char>(step));
    if (live.size() < 100) continue;
    std::swap(live[random() % live.size()], live.back());
    const auto [address, letter] = live.back();
    const sim::DeviceHeap::Block& old = *heap.near(address);
    ASSERT_EQ(heap.near(address + (2 * old.bytes) - 1), &old);
    ASSERT_EQ(std::string(old.data(), old.bytes), std::string(old.bytes, letter));
    heap.release(old, {});
    live.pop_back();
  }
  uint64_t held = 0;
  for (const sim::Region& region : memory.regions()) held += region.bytes;
  EXPECT_LT(held, 8U << 20);
}

}  // namespace
}  // namespace launchlab::test
