#include <cstring>
#include <random>

#include "core/base/error.h"
#include "core/sim/bulk/bulk_layout.h"
#include "tests/core/sim/ptx_bench.h"

namespace launchlab::test {
namespace {

TEST(TensorMaps, AnyBitsThatBreakNoRuleStayWithinTheirTensorAndSurvivePacking) {
  std::mt19937 random(1);
  int valid = 0;
  for (int round = 0; round < 20000; ++round) {
    sim::PackedTensorMap packed;
    packed.words.fill(UINT32_MAX);
    for (int thinning = 0; thinning < 3; ++thinning)
      for (uint32_t& word : packed.words) word &= random();
    packed.words[0] &= ~31U;
    packed.words[1] &= UINT16_MAX;
    packed.words[13] |= 15U << 24;
    const sim::TensorMap map = sim::TensorMap::of(packed);
    if (faultOf(map)) continue;
    ++valid;
    ASSERT_EQ(sim::TensorMap::of(map.packed()).packed().words, map.packed().words);
    sim::BoxCorner corner;
    for (int32_t& at : corner.at) at = static_cast<int32_t>(random() % 9) - 2;
    const sim::BulkLayout layout = layoutOf(map, corner, false);
    for (const sim::BulkRow& row : layout.rows) {
      ASSERT_LE(row.at + row.bytes, layout.bytes);
      ASSERT_LE(row.address - map.address + row.bytes, map.tensorBytes());
    }
  }
  EXPECT_GT(valid, 1000);
}

/// Loads four rows of 16 bytes, which lie 64 apart, through the map at %b.
class BulkLoad : public testing::Test, public PtxBench, public sim::Listener {
 protected:
  std::unique_ptr<sim::KernelRun> startAt(int row, const std::string& mode = "") {
    const uint64_t matrix = allocate("matrix", 64);
    const uint64_t map = allocate("map", 32);
    const sim::PackedTensorMap packed =
        sim::TensorMap{matrix, 2, sim::TensorElement::U32, {16, 4}, {64}, {4, 4}}.packed();
    gpu.memory().write(map, {reinterpret_cast<const char*>(&packed), sizeof packed});
    return start(load(R"(.shared .align 128 .b32 tile[16];
                         .shared .align 8 .b64 full;
                         mbarrier.init.shared.b64 [full], 1;
                         mbarrier.arrive.expect_tx.shared.b64 _, [full], 64;
                         cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes)" +
                      mode + " [tile], [%b, {4, " + std::to_string(row) + "}], [full];"),
                 matrix, map);
  }

  void accessed(const sim::Warp& /*warp*/, const sim::AccessEvent& event) override {
    heard[event.region->name].emplace_back(event.offsets[0], event.access.bytes);
  }

  std::map<std::string, std::vector<std::pair<int64_t, uint32_t>>> heard;
};

TEST_F(BulkLoad, TellsListenersAndCountsSectorsOfTheRowsInsideItsTensor) {
  const auto launch = startAt(2);
  launch->listen(*this, {sim::Topic::Accesses});
  launch->run();
  EXPECT_THAT(messages(), IsEmpty());
  EXPECT_THAT(heard["matrix"], ElementsAre(testing::Pair(144, 16), testing::Pair(208, 16)));
  EXPECT_THAT(heard["tile"], ElementsAre(testing::Pair(0, 64)));
  const sim::LineCost worst = std::ranges::max(launch->machine().costs, {}, &sim::LineCost::sectors);
  EXPECT_EQ(worst.sectors, 2);
  EXPECT_EQ(worst.idealSectors, 1);
}

TEST_F(BulkLoad, OfAnotherModeIsUnsupported) { EXPECT_THROW(startAt(0, ".tile::gather4")->run(), UnsupportedError); }

}  // namespace
}  // namespace launchlab::test
