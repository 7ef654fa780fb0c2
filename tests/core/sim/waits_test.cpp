#include <fmt/core.h>

#include "tests/core/sim/ptx_bench.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
namespace {

/// Kernels with two mbarriers, `full` and `empty`, and a tile of 64 words. %mine is the thread's word of it, %other
/// that of the same lane in the other warp, and %first holds in thread 0.
class WaitBench : public PtxBench {
 public:
  /// All the findings' messages.
  std::string said(const std::string& body, uint64_t blocks = 1, const Dim3& cluster = {1, 1, 1}) {
    return saidOn({.grid = {blocks, 1, 1}, .block = {64, 1, 1}, .cluster = cluster}, body);
  }

  std::string saidOn(const LaunchConfig& config, const std::string& body) {
    sim::LoadedModule& module = load(R"(
      .shared .align 16 .b8 tile[256];
      .shared .align 8 .b64 full;
      .shared .align 8 .b64 empty;
      .reg .u32 %mine, %other, %peer;
      .reg .pred %first, %low;
      mad.lo.u32 %mine, %t, 4, tile;
      xor.b32 %other, %t, 32;
      mad.lo.u32 %other, %other, 4, tile;
      xor.b32 %peer, %cluster_ctarank, 1;
      setp.eq.u32 %first, %t, 0;
      setp.lt.u32 %low, %t, 32;
    )" + body);
    gpu.memory().fill(out, 4096, 0);
    gpu.start(module.kernel("k"), {config, {bytesOf(out), bytesOf(in)}})->run();
    std::string all;
    for (const std::string& message : messages()) all += message + "\n";
    return all;
  }

  static std::string init(int full, int empty = 1) {
    return fmt::format("@%first mbarrier.init.shared.b64 [full], {}; @%first mbarrier.init.shared.b64 [empty], {};\n",
                       full, empty);
  }
  static std::string ready(int full, int empty = 1) { return init(full, empty) + "bar.sync 0;\n"; }
  /// It counts its tries, and traps after very many.
  static std::string waitOn(const std::string& barrier, const std::string& parity = "0") {
    return fmt::format(
        "{{ .reg .pred %done, %late; .reg .u32 %tries; mov.u32 %tries, 0; AGAIN: add.u32 %tries, %tries, 1; "
        "setp.gt.u32 %late, %tries, 1000000000; @%late trap; mbarrier.try_wait.parity.shared.b64 %done, [{}], {}; "
        "@!%done bra AGAIN; }}\n",
        barrier, parity);
  }
  static std::string onlyIf(const std::string& predicate, const std::string& body) {
    return fmt::format("{{ @!{} bra PAST;\n{} PAST: }}\n", predicate, body);
  }

  const std::string arrive = "mbarrier.arrive.shared.b64 _, [full];\n";
  const std::string fill = "st.shared.u32 [%mine], %i;\n";
  const std::string use = "ld.shared.u32 %r1, [%other]; st.global.u32 [%ai], %r1;\n";
  const std::string copy = "cp.async.ca.shared.global [%mine], [%bi], 4;\n";
  const std::string clusterSync = "barrier.cluster.arrive; barrier.cluster.wait;\n";
  const std::string usePeer =
      "mapa.shared::cluster.u32 %r2, %mine, %peer; ld.shared::cluster.u32 %r1, [%r2]; st.global.u32 [%ai], %r1;\n";
  const uint64_t out = allocate("out", 1024);
  const uint64_t in = allocate("in", 1024);
};

class Mbarriers : public testing::Test, public WaitBench {};
class Clusters : public testing::Test, public WaitBench {};

TEST_F(Mbarriers, AnArrivalReleasesOnlyWhatItsOwnThreadDidBefore) {
  EXPECT_EQ(said(ready(64) + fill + arrive + waitOn("full") + use), "");
  EXPECT_THAT(wordsAt(out, 2), ElementsAre(32, 33));
  EXPECT_THAT(said(ready(64) + arrive + fill + waitOn("full") + use), HasSubstr("An mbarrier orders only"));
  const std::string elected = "elect.sync _|%p1, -1; @%p1 " + arrive + waitOn("full") + use;
  EXPECT_EQ(said(ready(2) + fill + "bar.warp.sync -1;" + elected), "");
  EXPECT_THAT(said(ready(2) + fill + elected), HasSubstr("written by thread 1 of"));
}

TEST_F(Mbarriers, OneThreadsWaitReachesTheOthersOnlyThroughABarrier) {
  const std::string start = ready(32) + "@!%low " + fill + "@!%low " + arrive + onlyIf("%first", waitOn("full"));
  EXPECT_EQ(said(start + "bar.warp.sync -1;" + onlyIf("%low", use)), "");
  EXPECT_THAT(said(start + onlyIf("%low", use)), HasSubstr("nothing to order them"));
}

TEST_F(Mbarriers, AWaitThatCannotEndSaysWhatIsMissing) {
  EXPECT_THAT(said(ready(70) + arrive + waitOn("full")),
              AllOf(HasSubstr("never finish"), HasSubstr("lacks 6 of its 70")));
  EXPECT_THAT(said(ready(64) + arrive + waitOn("full") + waitOn("full", "1")),
              HasSubstr("a wait with parity 0 would pass"));
  const auto bringing = [&](int bytes) {
    return said(ready(1) + "@%first mbarrier.arrive.expect_tx.shared.b64 _, [full], 256;" +
                fmt::format("@%first mbarrier.complete_tx.relaxed.cta.shared.b64 [full], {};", bytes) + waitOn("full"));
  };
  EXPECT_EQ(bringing(256), "");
  EXPECT_THAT(bringing(192), HasSubstr("expects 256 bytes and its copies bring 192, which is 64 too few"));
  EXPECT_THAT(said(ready(33) + "@!%low " + arrive + onlyIf("%low", waitOn("full")) + "bar.sync 1, 64;"),
              HasSubstr("lacks 1 of its 33"));
}

TEST_F(Mbarriers, ATestFailsWhileThePhaseIsOpenAndTokensCount) {
  EXPECT_EQ(said(ready(3) + onlyIf("%first", R"(
    mbarrier.arrive.noComplete.shared.b64 %rd1, [full], 1;
    mbarrier.pending_count.b64 %r1, %rd1;
    mbarrier.test_wait.shared.b64 %p1, [full], %rd1;
    cvta.shared.u64 %rd2, full;
    mbarrier.arrive_drop.b64 _, [%rd2], 2;
    mbarrier.test_wait.b64 %p2, [%rd2], %rd1;
    mbarrier.arrive.b64 %rd1, [%rd2];
    mbarrier.test_wait.b64 %p3, [%rd2], %rd1;
    selp.u32 %r2, 1, 0, %p1; selp.u32 %r3, 1, 0, %p2; selp.u32 %r4, 1, 0, %p3;
    st.global.v4.u32 [%a], {%r1, %r2, %r3, %r4};)")),
            "");
  EXPECT_THAT(wordsAt(out, 4), ElementsAre(3, 0, 1, 1));
}

TEST_F(Mbarriers, OneThatIsNotReadyIsNamed) {
  EXPECT_THAT(said(arrive + waitOn("full")),
              testing::StartsWith("The mbarrier full is used by thread 0 of block 0 before"));
  EXPECT_THAT(said(init(64) + arrive), HasSubstr("Put __syncthreads() after the initialisation"));
  EXPECT_THAT(said(ready(64) + "@%first mbarrier.inval.shared.b64 [full];" + arrive), HasSubstr("has invalidated it"));
  EXPECT_THAT(said(ready(64) + "@%first st.shared.u32 [full], 0;" + arrive), HasSubstr("stored over it"));
  EXPECT_THAT(said(ready(0)), HasSubstr("takes from 1 to 1,048,575"));
  EXPECT_THAT(said(ready(1) + "mbarrier.arrive.expect_tx.shared.b64 _, [full], 4;"), HasSubstr("awaits only 0 more"));
  EXPECT_THAT(said("mbarrier.init.b64 [%a], 1;"), HasSubstr("must be in shared memory"));
}

TEST_F(Mbarriers, ACopyEndsWithThePhaseThatItIsHandedTo) {
  const std::string handOver = "cp.async.mbarrier.arrive.noinc.shared.b64 [full];";
  EXPECT_EQ(said(ready(64) + copy + handOver + waitOn("full") + use), "");
  EXPECT_EQ(said(ready(64) + copy + handOver + "cp.async.wait_all; bar.sync 0;" + use), "");
  EXPECT_THAT(said(ready(64) + copy + handOver + "bar.sync 0;" + use), HasSubstr("may still be writing it"));
  EXPECT_THAT(said(ready(64) + copy + arrive + waitOn("full") + use), HasSubstr("may still be writing it"));
}

TEST_F(Mbarriers, ACopysSourceIsReadUntilItsWait) {
  const std::string overwrite = "st.global.u32 [%bi], 7;\n";
  EXPECT_EQ(said(copy + "cp.async.wait_all;" + overwrite), "");
  EXPECT_THAT(said(copy + overwrite + "cp.async.wait_all;"), HasSubstr("may still be reading it"));
}

TEST_F(Mbarriers, WhatAWaitLearntPassesOnThroughAFlag) {
  const auto relayed = [&](const std::string& wait) {
    gpu.memory().fill(in, 4, 0);
    return said("setp.eq.u32 %p1, %ctaid.x, 0; setp.eq.u32 %p2, %i, 64;" + ready(32) +
                    onlyIf("%p1", "@!%low st.global.u32 [%ai], 1; @!%low " + arrive +
                                      onlyIf("%first", wait + "st.release.gpu.global.u32 [%b], 1;")) +
                    onlyIf("%p2", "ld.acquire.gpu.global.u32 %r1, [%b]; st.global.u32 [%a+160], %r1;"),
                2);
  };
  EXPECT_EQ(relayed(waitOn("full")), "");
  EXPECT_THAT(relayed(""), HasSubstr("out[40]"));
}

/// One warp fills a slot three times, and the other uses it. Each lane arrives, or one for all.
std::string ringSays(bool freesEarly, bool lowProduces, bool elects) {
  constexpr int rounds = 3;
  WaitBench bench;
  const auto arriveAt = [&](const char* barrier) {
    return fmt::format("{} mbarrier.arrive.shared.b64 _, [{}];\n",
                       elects ? "bar.warp.sync -1; elect.sync _|%p1, -1; @%p1" : "", barrier);
  };
  std::string producer;
  std::string consumer;
  for (int round = 0; round < rounds; ++round) {
    producer += fmt::format("{}{}{}", WaitBench::waitOn("empty", std::to_string(1 - (round % 2))), bench.fill,
                            arriveAt("full"));
    consumer += WaitBench::waitOn("full", std::to_string(round % 2));
    consumer += freesEarly ? arriveAt("empty") + bench.use : bench.use + arriveAt("empty");
  }
  return bench.said(WaitBench::ready(elects ? 1 : 32, elects ? 1 : 32) + "not.pred %p2, %low;" +
                    WaitBench::onlyIf(lowProduces ? "%low" : "%p2", producer) +
                    WaitBench::onlyIf(lowProduces ? "%p2" : "%low", consumer));
}

TEST(Rings, OneIsQuietExactlyWhenItsSlotIsFreedAfterItsUse) {
  for (const bool freesEarly : {false, true})
    for (const bool lowProduces : {false, true})
      for (const bool elects : {false, true}) EXPECT_NE(ringSays(freesEarly, lowProduces, elects).empty(), freesEarly);
}

TEST_F(Clusters, TheirBarrierOrdersTheirBlocksAndSyncthreadsDoesNot) {
  const Dim3 pair{2, 1, 1};
  EXPECT_EQ(said(fill + clusterSync + usePeer + clusterSync, 4, pair), "");
  EXPECT_THAT(wordsAt(out + (128 * 4), 2), ElementsAre(192, 193));
  EXPECT_THAT(said(clusterSync + fill + "bar.sync 0;" + usePeer + clusterSync, 4, pair), HasSubstr("cluster.sync()"));
  const std::string relaxed = "barrier.cluster.arrive.relaxed; barrier.cluster.wait;";
  EXPECT_THAT(said(fill + relaxed + usePeer + clusterSync, 2, pair), HasSubstr("nothing to order them"));
  EXPECT_EQ(said(fill + "fence.acq_rel.cluster;" + relaxed + usePeer + relaxed, 2, pair), "");

  const auto throughGlobal = [&](int distance) {
    return said(fmt::format("st.global.u32 [%bi], 1; {} xor.b32 %r1, %i, {}; mad.wide.u32 %rd1, %r1, 4, %b; "
                            "ld.global.u32 %r1, [%rd1]; st.global.u32 [%ai], %r1;",
                            clusterSync, distance),
                4, pair);
  };
  EXPECT_EQ(throughGlobal(64), "");
  EXPECT_THAT(throughGlobal(128), HasSubstr("Blocks run in any order"));
}

TEST_F(Clusters, AnotherBlocksMemoryExistsOnlyWhileItRuns) {
  EXPECT_THAT(said(fill + clusterSync + usePeer, 2, {2, 1, 1}), HasSubstr("may have ended"));
  EXPECT_THAT(said("mapa.shared::cluster.u32 %r2, %mine, %peer; st.shared::cluster.u32 [%r2], 1;" + clusterSync + use,
                   2, {2, 1, 1}),
              HasSubstr("may not have started"));
  EXPECT_THAT(said(fill + clusterSync + usePeer + clusterSync, 3, {3, 1, 1}),
              HasSubstr("a block that its cluster of 3 does not have"));
}

TEST_F(Clusters, ThreadsThatHaveEndedHoldNoBarrierUpAndOthersDo) {
  EXPECT_EQ(said("@%low ret;" + clusterSync, 2, {2, 1, 1}), "");
  EXPECT_THAT(said(onlyIf("%low", clusterSync) + "bar.sync 0;", 2, {2, 1, 1}),
              HasSubstr("lacks 64 of its 128 threads"));
}

TEST_F(Clusters, AsynchronousStoresEndAtTheReceiversBarrier) {
  const auto sending = [&](const std::string& instruction, const std::string& wait) {
    return said(init(1) + "st.shared.u32 [%mine], 1000;" + clusterSync +
                    "@%first mbarrier.arrive.expect_tx.shared.b64 _, [full], 256;"
                    "mapa.shared::cluster.u32 %r2, %mine, %peer; mapa.shared::cluster.u32 %r3, full, %peer;" +
                    instruction + " [%r2], %i, [%r3];\n" + wait + use + clusterSync,
                2, {2, 1, 1});
  };
  const std::string store = "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32";
  EXPECT_EQ(sending(store, waitOn("full")), "");
  EXPECT_THAT(wordsAt(out, 2), ElementsAre(96, 97));
  EXPECT_EQ(sending("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32", waitOn("full")),
            "");
  EXPECT_THAT(wordsAt(out, 2), ElementsAre(1096, 1097));
  EXPECT_THAT(sending(store, clusterSync), HasSubstr("Wait on full first, for the phase with parity 0"));
}

TEST_F(Clusters, AStoreAndItsBarrierMustBeInOneBlock) {
  EXPECT_THAT(said(init(1) + clusterSync +
                       "mapa.shared::cluster.u32 %r2, %mine, %peer;"
                       "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%r2], %i, [full];" +
                       clusterSync,
                   2, {2, 1, 1}),
              HasSubstr("an mbarrier that is not in its destination's block"));
}

TEST_F(Clusters, ARemoteArrivalReleasesAndARemoteWaitIsRefused) {
  const std::string start = init(64) + clusterSync + fill +
                            "mapa.shared::cluster.u32 %r3, full, %peer;"
                            "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%r3];";
  EXPECT_EQ(said(start + waitOn("full") + usePeer + clusterSync, 2, {2, 1, 1}), "");
  EXPECT_THAT(said(start + waitOn("%r3") + clusterSync, 2, {2, 1, 1}), HasSubstr("where it may only arrive"));
}

TEST_F(Clusters, TheirRegistersPlaceEachBlock) {
  EXPECT_EQ(saidOn({.grid = {4, 6, 1}, .cluster = Dim3{2, 3, 1}}, R"(
    mad.lo.u32 %r1, %ctaid.y, 4, %ctaid.x;
    mad.wide.u32 %rd1, %r1, 32, %a;
    getctarank.shared::cluster.u32 %r2, %mine;
    st.global.v4.u32 [%rd1], {%clusterid.x, %clusterid.y, %cluster_ctaid.x, %cluster_ctaid.y};
    st.global.v4.u32 [%rd1+16], {%r2, %cluster_nctarank, %nclusterid.y, %cluster_nctaid.y};)"),
            "");
  EXPECT_THAT(wordsAt(out + (32 * ((5 * 4) + 1)), 8), ElementsAre(0, 1, 1, 2, 5, 6, 2, 3));
  EXPECT_THROW(said("", 3, {2, 1, 1}), DeviceError);
}

RC_GTEST_PROP(ClusterOrder, ASpreadGivesEveryBlockOnceAndInWholeClusters, ()) {
  const auto upTo = [](uint64_t most) { return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(1, most + 1)); };
  const Dim3 cluster{upTo(3), upTo(2), upTo(2)};
  const Dim3 grid{cluster[0] * upTo(5), cluster[1] * upTo(3), cluster[2] * upTo(2)};
  const uint64_t spreadAt = (upTo(4) - 1) * volume(cluster);
  sim::BlockOrder order(grid);
  order.keepClusters(cluster);
  std::set<uint64_t> seen;
  for (uint64_t turn = 0; turn < order.size(); ++turn) {
    if (turn == spreadAt) order.spread();
    const uint64_t block = order.next();
    seen.insert(block);
    const uint64_t rank = turn % volume(cluster);
    const Dim3 corner = coordinatesOf(order.numberAt(turn - rank), grid);
    for (size_t axis = 0; axis < 3; ++axis) {
      RC_ASSERT(corner[axis] % cluster[axis] == 0U);
      RC_ASSERT(coordinatesOf(block, grid)[axis] == corner[axis] + coordinatesOf(rank, cluster)[axis]);
    }
  }
  RC_ASSERT(seen.size() == volume(grid));
}

}  // namespace
}  // namespace launchlab::test
