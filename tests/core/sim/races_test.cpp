#include "core/sim/checks/races.h"

#include "core/sim/checks/in_flight.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
namespace {

using sim::Scope;
using sim::Strength;

struct Who {
  unsigned block;
  unsigned thread;
};

/// Drives the race check with no kernel: three blocks of four warps, and one buffer.
class RaceBench {
 public:
  static constexpr uint32_t data = 0;
  static constexpr uint32_t flag = 4;

  explicit RaceBench(sim::Time start = 0) : m_clock(start) {
    m_code.instructions = {{}, {.pc = 1, .scope = Scope::Block}, {.flow = sim::Flow::Exit, .pc = 2}};
    m_machine.gridClock.start = sim::tick(m_machine);
    for (sim::Block& block : m_blocks) {
      block.warps.resize(4);
      for (uint32_t index = 0; sim::Warp & warp : block.warps)
        warp = {.machine = &m_machine, .block = &block, .index = index++, .alive = sim::allLanes};
      restart(&block - m_blocks.data(), m_machine.order.turns());
    }
  }

  /// Gives a block's place to a later one.
  void restart(size_t place, uint64_t turn) {
    while (m_machine.order.turns() <= turn) m_machine.order.next();
    m_blocks[place].turn = m_blocks[place].number = turn;
    sim::noteBlockStart(m_blocks[place]);
  }

  sim::Block& block(unsigned number) { return m_blocks[number]; }
  sim::Warp& warp(Who who) { return m_blocks[who.block].warps[who.thread / 32]; }

  void read(Who who, uint32_t offset = data, Strength strength = Strength::Plain) {
    sim::checkRead(warp(who), m_region, {0, 0, 4, 4, strength}, offset, who.thread % 32);
  }
  void write(Who who, uint32_t offset = data, Strength strength = Strength::Plain, Scope scope = Scope::Grid) {
    const uint32_t value = ++m_writes;
    sim::checkWrite(warp(who), m_region, {0, scope == Scope::Block ? 1U : 0U, 4, 4, strength}, offset, who.thread % 32,
                    reinterpret_cast<const char*>(&value));
  }
  void atomic(Who who, Scope scope = Scope::Grid) { write(who, data, Strength::Atomic, scope); }
  void fence(Who who, Scope scope = Scope::Grid) { sim::noteFence(warp(who), 1U << (who.thread % 32), scope); }
  void signal(Who from, Who to) {
    write(from, flag, Strength::Atomic);
    read(to, flag, Strength::Atomic);
  }
  void copy(Who who) {
    m_region.isShared = true;
    sim::AsyncOperation(warp(who), who.thread % 32, m_code.instructions[0], sim::Queue::Copies)
        .writes(m_region, data, std::string_view("copy"));
    sim::commitGroup(warp(who), 1U << (who.thread % 32), sim::Queue::Copies);
  }

  Findings findings() { return m_reporter.take(m_memory, {}); }
  bool raced() { return hasError(findings()); }

 private:
  sim::GlobalMemory m_memory;
  sim::Reporter m_reporter;
  sim::Code m_code;
  std::string m_printed;
  sim::Time m_clock;
  sim::Machine m_machine{.memory = m_memory,
                         .reporter = m_reporter,
                         .code = m_code,
                         .config = {.grid = {1 << 30, 1, 1}, .block = {128, 1, 1}},
                         .order = sim::BlockOrder({1 << 30, 1, 1}),
                         .printed = m_printed,
                         .clock = m_clock};
  std::array<sim::Block, 3> m_blocks;
  sim::Region m_region{"a", 8, false};
  uint32_t m_writes = 0;
};

/// Whether `reader` races with a write by `writer`, when this comes between them.
bool racesAfter(Who writer, Who reader, const std::function<void(RaceBench&)>& between) {
  RaceBench bench;
  bench.write(writer);
  between(bench);
  bench.read(reader);
  return bench.raced();
}

}  // namespace

TEST(Races, ABarrierOrdersOnlyThoseWhoMeetAtIt) {
  const auto wholeBlock = [](RaceBench& bench) { sim::noteBlockBarrier(bench.block(0)); };
  EXPECT_FALSE(racesAfter({0, 0}, {0, 100}, wholeBlock));
  EXPECT_TRUE(racesAfter({0, 0}, {1, 0}, wholeBlock));
  const auto halves = [](RaceBench& bench) {
    sim::noteWarpsMeet(bench.block(0), 0b0011);
    sim::noteWarpsMeet(bench.block(0), 0b1100);
  };
  EXPECT_FALSE(racesAfter({0, 0}, {0, 40}, halves));
  EXPECT_TRUE(racesAfter({0, 0}, {0, 100}, halves));
  const auto fourLanes = [](RaceBench& bench) { sim::noteWarpSync(bench.warp({0, 0}), 0xF); };
  EXPECT_FALSE(racesAfter({0, 0}, {0, 3}, fourLanes));
  EXPECT_TRUE(racesAfter({0, 0}, {0, 4}, fourLanes));
}

TEST(Races, AFencePublishesWithinItsScope) {
  for (const Scope scope : {Scope::Block, Scope::Grid}) {
    for (const Who reader : {Who{0, 64}, Who{1, 0}}) {
      const bool raced = racesAfter({0, 0}, reader, [&](RaceBench& bench) {
        bench.fence({0, 0}, scope);
        bench.signal({0, 0}, reader);
      });
      EXPECT_EQ(raced, scope == Scope::Block && reader.block == 1);
    }
  }
}

TEST(Races, AFencePublishesOnlyWhatIsOrderedBeforeItsFlag) {
  // The writer's fence, a barrier, and the fence of the thread that sets the flag.
  for (unsigned steps = 0; steps < 8; ++steps) {
    const bool raced = racesAfter({0, 40}, {1, 0}, [&](RaceBench& bench) {
      if ((steps & 1) != 0) bench.fence({0, 40});
      if ((steps & 2) != 0) sim::noteBlockBarrier(bench.block(0));
      if ((steps & 4) != 0) bench.fence({0, 0});
      bench.signal({0, 0}, {1, 0});
    });
    EXPECT_EQ(raced, (steps & 2) == 0 || steps == 2) << steps;
  }
}

TEST(Races, WhatOneWarpAcquiresReachesTheOthersAtABarrier) {
  for (const bool meets : {false, true}) {
    const bool raced = racesAfter({0, 0}, {1, 100}, [&](RaceBench& bench) {
      bench.fence({0, 0});
      bench.signal({0, 0}, {1, 0});
      if (meets) sim::noteBlockBarrier(bench.block(1));
    });
    EXPECT_EQ(raced, !meets);
  }
}

TEST(Races, OrderPassesFromABlocksFenceThroughTheGrids) {
  EXPECT_FALSE(racesAfter({0, 0}, {1, 0}, [](RaceBench& bench) {
    bench.fence({0, 0}, Scope::Block);
    bench.signal({0, 0}, {0, 64});
    bench.fence({0, 64});
    bench.signal({0, 64}, {1, 0});
  }));
}

TEST(Races, AtomicsMeetWithinTheirScopeAndHideNoPlainAccess) {
  RaceBench bench;
  bench.write({0, 0});
  sim::noteBlockBarrier(bench.block(0));
  bench.atomic({0, 1}, Scope::Block);
  bench.atomic({0, 64});
  EXPECT_FALSE(bench.raced());
  bench.atomic({1, 0});
  EXPECT_TRUE(bench.raced());

  for (const Scope scope : {Scope::Block, Scope::Grid}) {
    RaceBench fresh;
    fresh.atomic({0, 0}, scope);
    fresh.atomic({1, 0});
    EXPECT_EQ(fresh.raced(), scope == Scope::Block);
    fresh.read({1, 0});
    EXPECT_TRUE(fresh.raced());
  }
}

TEST(Races, ACopyIsAWriteUntilItsGroupIsWaitedFor) {
  for (const uint64_t groupsLeft : {0, 1}) {
    RaceBench bench;
    bench.copy({0, 0});
    sim::waitForGroups(bench.warp({0, 0}), 1, sim::Queue::Copies, groupsLeft);
    bench.read({0, 0});
    EXPECT_EQ(bench.raced(), groupsLeft == 1);
    bench.read({0, 1});
    EXPECT_TRUE(bench.raced());
    sim::noteBlockBarrier(bench.block(0));
    bench.read({0, 64});
    EXPECT_EQ(bench.raced(), groupsLeft == 1);
  }
}

TEST(Races, SyncwarpIsOfferedOnlyWhileEveryPairSharesAWarp) {
  for (const unsigned last : {2, 32}) {
    RaceBench bench;
    for (const unsigned thread : {0U, 1U, last}) bench.write({0, thread});
    const Finding finding = bench.findings().at(0);
    EXPECT_EQ(finding.message.find("__syncwarp") != std::string::npos, last == 2);
    EXPECT_EQ(finding.count, 2);
  }
}

TEST(Races, ALongRunIsStillChecked) {
  RaceBench bench(sim::Time{1} << 36);
  bench.write({0, 0});
  const uint64_t sameLowBits = uint64_t{1} << 22;
  bench.restart(0, sameLowBits);
  bench.write({0, 0});
  EXPECT_EQ(bench.findings().at(0).otherBlock, Dim3({0, 0, 0}));
  bench.restart(1, sameLowBits + 1);
  bench.read({1, 0});
  EXPECT_EQ(bench.findings().at(0).otherBlock, Dim3({sameLowBits, 0, 0}));
}

RC_GTEST_PROP(Races, BarriersOrderExactlyWhatAChainOfMeetingsReaches, ()) {
  const auto below = [](unsigned end) { return *rc::gen::resize(100, rc::gen::inRange(0U, end)); };
  const Who writer{0, below(128)};
  const Who reader{0, below(128)};
  uint32_t reached = 0;
  const bool raced = racesAfter(writer, reader, [&](RaceBench& bench) {
    for (unsigned meetings = below(5); meetings != 0; --meetings) {
      const uint32_t warps = below(16);
      sim::noteWarpsMeet(bench.block(0), warps);
      if ((warps & (reached | (1U << (writer.thread / 32)))) != 0) reached |= warps;
    }
  });
  RC_ASSERT(raced == (writer.thread != reader.thread && ((reached >> (reader.thread / 32)) & 1) == 0));
}

}  // namespace launchlab::test
