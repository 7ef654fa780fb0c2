#include "core/sim/mbarrier.h"

#include <fmt/core.h>

#include "core/base/units.h"
#include "core/sim/checks/race_report.h"
#include "core/sim/cluster.h"
#include "core/sim/place.h"

namespace launchlab::sim {
namespace {

constexpr uint32_t mbarrierBytes = 8;
constexpr uint64_t mbarrierMark = 0x6D62'6172'0000'0000;

Access mbarrierAccess(const Instruction& instruction, Strength strength) {
  return {instruction.site, instruction.pc, mbarrierBytes, mbarrierBytes, strength};
}

std::string mbarrierName(const Region& array, uint64_t offset) {
  return array.bytes == mbarrierBytes ? array.name : elementName(array.name, offset, mbarrierBytes);
}

bool isInSharedMemory(const Place& place, const Warp& warp, unsigned lane, const Instruction& instruction) {
  if (!place) return false;
  if (place.region() != nullptr && place.region()->isShared) return true;
  reportMisuse(warp, lane, instruction,
               fmt::format("uses '{}' as an mbarrier, which must be in shared memory", arrayName(place.region())));
  return false;
}

void reportUnready(const Warp& warp, unsigned lane, const Instruction& instruction, const Place& place,
                   uint32_t otherSite, const std::string& when) {
  warp.machine->reporter.report(
      Problem::UnreadyBarrier, warp, lane, instruction.site, otherSite, [&](Finding& finding) {
        finding.buffer = place.region()->name;
        finding.index = place.offset() / mbarrierBytes;
        finding.message =
            fmt::format("The mbarrier {} is used by {} {}.", mbarrierName(*place.region(), place.offset()),
                        threadName(warp, warp.block->number, warp.threadOf(lane)), when);
      });
}

void checkInitIsOrdered(const Mbarrier& barrier, Warp& warp, Mask lanes, const Instruction& instruction) {
  const bool isOwn = barrier.home == warp.block;
  if (isOwn && barrier.init.time() < warp.block->clock.barrier) return;
  const uint32_t site = instructionOf(warp.machine->code, barrier.init).site;
  forEachLane(lanes, [&](unsigned lane) {
    if (clusterWaitsOf(warp, lane) > barrier.clusterArrivals || isOrderedBefore(barrier.init, warp, lane)) return;
    warp.machine->reporter.report(Problem::SharedRace, warp, lane, instruction.site, site, [&](Finding& finding) {
      const LaunchConfig& config = warp.machine->config;
      finding.buffer = barrier.array->name;
      finding.index = barrier.offset / mbarrierBytes;
      finding.otherBlock = coordinatesOf(barrier.home->number, config.grid);
      finding.otherThread = coordinatesOf(barrier.init.threadInBlock(), config.block);
      finding.message = fmt::format(
          "The mbarrier {} is used by {} on {}, and initialised by {} on {}, with nothing to order them. Put {} after "
          "the initialisation.",
          barrier.name(), threadName(warp, warp.block->number, warp.threadOf(lane)), lineOf(warp, instruction.site),
          threadName(warp, barrier.home->number, barrier.init.threadInBlock()), lineOf(warp, site),
          isOwn ? "__syncthreads()" : "cluster.sync()");
    });
  });
}

}  // namespace

std::string Mbarrier::name() const { return mbarrierName(*array, offset); }

void Mbarrier::arrive(Warp& warp, uint32_t count) {
  pending -= count;
  advance(warp);
}

void Mbarrier::expectBytes(Warp& warp, uint64_t bytes) {
  bytesExpected += bytes;
  advance(warp);
}

void Mbarrier::completeBytes(Warp& warp, uint64_t bytes) {
  bytesCompleted += bytes;
  advance(warp);
}

void Mbarrier::advance(Warp& warp) {
  warp.machine->progressed = true;
  if (pending != 0 || bytesExpected != bytesCompleted) return;
  pending = expected;
  bytesExpected = bytesCompleted = 0;
  gathered.raiseSteps(channel, ++phase);
  if (warp.machine->checks) completed = std::make_shared<Knowledge>(gathered);
  signal(warp);
}

void initMbarrier(Warp& warp, unsigned lane, const Instruction& instruction, uint64_t address, uint32_t count) {
  const Place place(warp, lane, address, mbarrierAccess(instruction, Strength::Plain), true);
  if (!isInSharedMemory(place, warp, lane, instruction)) return;
  if (blockAt(*warp.block, address) != warp.block)
    return reportMisuse(warp, lane, instruction, "initialises an mbarrier of another block, which only that block can");
  if (count == 0 || count > Mbarrier::mostArrivals)
    reportMisuse(warp, lane, instruction,
                 fmt::format("initialises an mbarrier for {}; it takes from 1 to {}", counted(count, "arrival"),
                             withCommas(Mbarrier::mostArrivals)));
  Cluster& cluster = clusterOf(*warp.block);
  Mbarrier& barrier = cluster.mbarriers[place.data()];
  const uint32_t phase = barrier.channel == 0 ? 0 : barrier.phase + 1;
  barrier = {.home = warp.block,
             .array = place.region(),
             .offset = static_cast<uint64_t>(place.offset()),
             .mark = mbarrierMark + count,
             .channel = barrier.channel == 0 ? newChannel(cluster) : barrier.channel,
             .init = PastAccess::of(threadId(warp, lane), warp.machine->clock, instruction.pc, 0, Strength::Plain),
             .clusterArrivals = clusterArrivalsOf(warp, lane),
             .phase = phase,
             .firstPhase = phase,
             .expected = count,
             .pending = count};
  place.write(reinterpret_cast<const char*>(&barrier.mark));
  signal(warp);
}

Mbarrier* findMbarrier(Warp& warp, Mask lanes, const Instruction& instruction, uint64_t address) {
  const unsigned lane = std::countr_zero(lanes);
  const Place place(warp, lane, address, mbarrierAccess(instruction, Strength::Atomic), instruction.flow != Flow::Wait);
  if (!isInSharedMemory(place, warp, lane, instruction)) return nullptr;
  auto& barriers = clusterOf(*warp.block).mbarriers;
  const auto found = barriers.find(place.data());
  if (found == barriers.end()) {
    reportUnready(warp, lane, instruction, place, instruction.site,
                  fmt::format("before anything has initialised it. Have one thread initialise it, and then put {}",
                              address::hasRank(address) ? "cluster.sync()" : "__syncthreads()"));
    return nullptr;
  }
  Mbarrier& barrier = found->second;
  if (barrier.invalidated)
    reportUnready(warp, lane, instruction, place, *barrier.invalidated,
                  fmt::format("after {} has invalidated it. Put __syncthreads() between its last use and that",
                              lineOf(warp, *barrier.invalidated)));
  else if (std::memcmp(place.data(), &barrier.mark, mbarrierBytes) != 0)
    reportUnready(warp, lane, instruction, place, instruction.site,
                  "after other data has been stored over it. Give it eight bytes of its own");
  if (warp.machine->checks) checkInitIsOrdered(barrier, warp, lanes, instruction);
  return &barrier;
}

const Mbarrier* mbarrierAt(Warp& warp, uint64_t address) {
  const Region* array = regionNear(warp, address);
  if (array == nullptr || static_cast<uint64_t>(offsetIn(*array, address)) >= array->bytes) return nullptr;
  const auto& barriers = clusterOf(*warp.block).mbarriers;
  const auto found = barriers.find(&array->data[offsetIn(*array, address)]);
  return found != barriers.end() ? &found->second : nullptr;
}

void reportMisuse(const Warp& warp, unsigned lane, const Instruction& instruction, const std::string& what) {
  warp.machine->reporter.report(
      Problem::BarrierMisuse, warp, lane, instruction.site, instruction.site, [&](Finding& finding) {
        finding.message = fmt::format("On {}, {} {}.", lineOf(warp, instruction.site),
                                      threadName(warp, warp.block->number, warp.threadOf(lane)), what);
      });
}

}  // namespace launchlab::sim
