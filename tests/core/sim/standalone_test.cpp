#include <fmt/core.h>

#include "core/sim/virtual_gpu.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
namespace {

constexpr const char* reversingPtx = R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry reverse(.param .u64 data) {
  .reg .u32 %r<6>;
  .reg .u64 %rd<3>;
  .shared .align 4 .b8 tile[256];
  ld.param.u64 %rd1, [data];
  mov.u32 %r1, %tid.x;
  mad.wide.u32 %rd2, %r1, 4, %rd1;
  ld.global.u32 %r2, [%rd2];
  mov.u32 %r3, tile;
  mad.lo.s32 %r4, %r1, 4, %r3;
  st.shared.u32 [%r4], %r2;
  bar.sync 0;
  mad.lo.s32 %r5, %r1, -4, %r3;
  ld.shared.u32 %r2, [%r5+252];
  st.global.u32 [%rd2], %r2;
  ret;
})";

class Diarist final : public sim::Listener {
 public:
  void warpBegan(const sim::Warp& warp) override { note(warp, "begins"); }
  void warpEnded(const sim::Warp& warp) override { note(warp, "ends"); }
  void reachedBarrier(const sim::Warp& warp, uint32_t /*pc*/, sim::Mask /*lanes*/) override { note(warp, "waits"); }
  void leftBarrier(const sim::Warp& warp, uint32_t /*pc*/, sim::Mask /*lanes*/) override { note(warp, "goes on"); }
  void accessed(const sim::Warp& warp, const sim::AccessEvent& event) override {
    note(warp,
         fmt::format("{} {}[{}..{}] on line {}", event.writes ? "writes" : "reads", event.region->name,
                     event.offsets[0] / 4, event.offsets[31] / 4, warp.machine->code.sites[event.access.site].line));
  }
  void beforeInstruction(sim::Warp& /*warp*/, uint32_t /*pc*/, sim::Mask /*lanes*/) override { ++instructions; }

  std::vector<std::string> heard;
  uint64_t instructions = 0;

 private:
  void note(const sim::Warp& warp, const std::string& what) { heard.push_back(fmt::format("{} {}", warp.index, what)); }
};

}  // namespace

TEST(Standalone, LoadsPtxRunsAKernelAndHearsItsEvents) {
  sim::VirtualGpu gpu;
  sim::LoadedModule& module = gpu.load(reversingPtx, {"reverse.ptx"});
  std::array<uint32_t, 64> numbers{};
  for (uint32_t i = 0; i < numbers.size(); ++i) numbers[i] = i * i;
  const std::span bytes(reinterpret_cast<char*>(numbers.data()), sizeof numbers);
  const uint64_t data = gpu.memory().allocate("data", bytes.size()).address;
  gpu.memory().write(data, bytes);

  const auto run = gpu.start(module.kernel("reverse"),
                             {{.block = {64, 1, 1}}, {std::string(reinterpret_cast<const char*>(&data), sizeof data)}});
  Diarist diarist;
  Diarist counter;
  run->listen(diarist, {sim::Topic::Warps, sim::Topic::Accesses, sim::Topic::Barriers});
  run->listen(counter, {sim::Topic::Instructions});
  EXPECT_TRUE(run->run());

  gpu.memory().read(bytes, data);
  for (uint32_t i = 0; i < numbers.size(); ++i) EXPECT_EQ(numbers[i], (63 - i) * (63 - i));
  EXPECT_THAT(gpu.takeFindings(), IsEmpty());
  EXPECT_THAT(
      diarist.heard,
      ElementsAre("0 begins", "1 begins", "0 reads data[0..31] on line 11", "0 writes tile[0..31] on line 14",
                  "0 waits", "1 reads data[32..63] on line 11", "1 writes tile[32..63] on line 14", "1 waits",
                  "0 goes on", "1 goes on", "0 reads tile[63..32] on line 17", "0 writes data[0..31] on line 18",
                  "0 ends", "1 reads tile[31..0] on line 17", "1 writes data[32..63] on line 18", "1 ends"));
  EXPECT_EQ(diarist.instructions, 0);
  EXPECT_EQ(counter.instructions, 2 * 12);
  EXPECT_THAT(counter.heard, IsEmpty());
}

}  // namespace launchlab::test
