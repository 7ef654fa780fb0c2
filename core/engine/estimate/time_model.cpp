#include "core/engine/estimate/time_model.h"

#include <algorithm>
#include <cmath>

#include "core/engine/estimate/block_timer.h"
#include "core/engine/estimate/constants.h"

namespace launchlab::engine::estimate {
namespace {

using namespace constants;

struct Traffic {
  double read = 0;
  double written = 0;
  /// Of both: what memory could have moved in the time that it loses.
  double wasted = 0;
};

/// Between L2 and memory, for the whole grid.
Traffic memoryTraffic(const GridSample& sample, double blocks, double waves, const cuda::Rates& rates,
                      CacheState cache) {
  const Tally& block = sample.mean;
  Traffic once;
  double workingSet = 0;
  double gathered = 0;
  double late = 0;
  for (size_t buffer = 0; buffer < buffersCounted; ++buffer) {
    const auto all = [&](BufferCounter counter) { return block.of(buffer, counter) * blocks; };
    const double size = sample.bufferBytes[buffer];
    const double written = std::min(all(FirstWritten), size);
    const double read = std::min(all(FirstRead), size);
    const double used = std::max(read, written);
    if (used == 0) continue;
    workingSet += used;
    // A sector that is only partly written has to be read first. Where blocks overlap, L2 joins their lone sectors.
    const bool fills = all(Stored) < 0.75 * written;
    const double readWaste = all(FirstRead) < 1.5 * size ? all(ReadWaste) : 0;
    const double writeWaste = fills ? all(WriteWaste) * written / all(FirstWritten) : 0;
    once.read += (fills ? used : read) + readWaste;
    once.written += written + writeWaste;
    once.wasted += readWaste + writeWaste;
    gathered +=
        std::max(all(Gathered) - read - written, 0.0) * std::max(1 - (rates.l2Bytes * l2KeepsGathered / used), 0.0);
    if (used > rates.l2Bytes / 4) late += all(ReadAgainLate);
    if (std::min(block.of(buffer, FirstRead), size) > rates.l2Bytes) late += read * (waves - 1);
  }
  const Traffic local{block[LocalRead] * blocks, block[LocalWritten] * blocks};
  if (rates.l2Bytes == 0)
    return {std::max(once.read, block[L2ReadBytes] * blocks) + local.read, once.written + local.written, once.wasted};
  const double fill = workingSet / rates.l2Bytes;
  const double lost = std::clamp((fill - l2KeepsAll) / (l2KeepsNone - l2KeepsAll), 0.0, 1.0);
  const double missed = cache == CacheState::Cold ? 1 : lost;
  return {(once.read * missed) + gathered + (late * lost) + local.read, (once.written * missed) + local.written,
          once.wasted * missed};
}

const char* nameOfLocalMemory(std::span<const double> counts) {
  return counts[SpillBytes] > counts[LocalPasses] * sim::laneCount ? "spills" : "local memory";
}

const char* causeInL1(std::span<const double> counts) {
  const double third = counts[LoadStore] / 3;
  if (counts[SharedAtomics] > third) return "shared atomics";
  if (counts[BankConflicts] > third) return "bank conflicts";
  if (counts[ScatteredPasses] * 2 > counts[LoadStore]) return "uncoalesced access";
  if (counts[LocalPasses] > third) return nameOfLocalMemory(counts);
  return counts[SharedPasses] * 2 > counts[LoadStore] ? "shared memory bandwidth" : "L1 bandwidth";
}

const char* causeInL2(std::span<const double> counts) {
  if (counts[LocalL2Load] * 2 > counts[L2Load]) return nameOfLocalMemory(counts);
  if (counts[AtomicL2Load] * 2 > counts[L2Load]) return "global atomics";
  return counts[Sectors] > 2 * counts[IdealSectors] ? "uncoalesced access" : "L2 bandwidth";
}

/// By pipe. The way to L2 counts as part of that.
constexpr std::array<GpuPart, pipeCount> partOfPipe{GpuPart::Issue,   GpuPart::Integer, GpuPart::Float32,
                                                    GpuPart::Float64, GpuPart::Special, GpuPart::Tensor,
                                                    GpuPart::L1,      GpuPart::L2};

struct Limit {
  double clocks;
  std::optional<GpuPart> part;
  const char* name = nullptr;
};

}  // namespace

const char* causeIn(GpuPart part, std::span<const double> counts) {
  switch (part) {
    case GpuPart::Memory:
      return counts[LocalRead] + counts[LocalWritten] > counts[NewBytes] ? nameOfLocalMemory(counts)
                                                                         : "memory bandwidth";
    case GpuPart::L2: return causeInL2(counts);
    case GpuPart::L1: return causeInL1(counts);
    case GpuPart::Issue:
      if (counts[IdleIssue] * 2 > counts[Issue]) return "idle lanes";
      if (counts[DivisionIssue] * 2 > counts[Issue]) return "integer division";
      return counts[Float32] > 0.7 * counts[Issue] ? "FP32 arithmetic" : "instruction issue";
    case GpuPart::Integer: return counts[IdleIssue] * 2 > counts[Issue] ? "idle lanes" : "integer arithmetic";
    case GpuPart::Float32: return "FP32 arithmetic";
    case GpuPart::Float64: return "FP64 arithmetic";
    case GpuPart::Special:
      if (counts[DivisionSpecial] * 2 > counts[Special]) return "integer division";
      return counts[DoubleConversions] * 2 > counts[Special] ? "FP64 conversions" : "special functions";
    default: return "tensor cores";
  }
}

LaunchTime timeOf(const SampledLaunch& sampled) {
  const GridSample& sample = sampled.sample;
  const cuda::LaunchOnCard& launch = sampled.launch;
  const cuda::Rates& rates = sampled.rates;
  const Tally& block = sample.mean;
  const auto blocks = static_cast<double>(volume(launch.config.grid));
  const double resident = std::max(static_cast<double>(cuda::occupancyOf(launch).blocksPerSm), 1.0);
  const double wave = resident * rates.sms;
  const double waves = std::ceil(blocks / wave);
  const Traffic traffic = memoryTraffic(sample, blocks, waves, rates, sampled.cache);

  // A warp waits for the slowest of its loads, so a few misses cost more than their share.
  const double missShare = std::sqrt(
      std::clamp((traffic.read - (block[LocalRead] * blocks)) / std::max(block[L2ReadBytes] * blocks, 1.0), 0.0, 1.0));
  const auto warps = static_cast<double>(ceilDiv(launch.threads(), sim::laneCount));
  const auto latencyOf = [&](Time time) {
    return (warps * blockTurnoverPerWarp) + (time[0] * latencyScale) +
           ((time[1] - time[0]) * missShare * memoryLatencyScale);
  };
  const double alone = latencyOf(block.clock);

  // Clocks for each block: of its SM, and of the whole card.
  const auto busyAmong = [&](double others) {
    return busyTime(std::span(block.counts).first<pipeCount>(), others * warps, rates);
  };
  const double busy = busyAmong(1);
  const double moved = traffic.read + traffic.written;
  const double mixing = moved > 0 ? 4 * traffic.read * traffic.written / (moved * moved) : 0;
  const double efficiency = std::lerp(memoryEfficiency, mixedMemoryEfficiency, mixing);
  const double memory = moved / blocks / (rates.bandwidthGbPerSecond * efficiency * 1000 / rates.clockMhz);
  const double l2 = block[L2Load] / (rates.l2BytesPerSmClock * rates.sms);

  const double overlap = launch.facts.barriers != 0 ? latencyOverlapWithBarriers : latencyOverlap;
  const auto waveTime = [&](double count) {
    if (count == 0) return 0.0;
    // A block's time alone already includes its own use of the pipes.
    const double together = std::ceil(count / rates.sms);
    const double others = std::pow(std::pow(together, overlap) - 1, 1 / overlap) * busyAmong(together);
    return overlapped(alone, overlapped(others, count * std::max(memory, l2), pipeOverlap), overlap);
  };
  const double fullWaves = std::floor(blocks / wave);
  const double perSm = std::ceil(blocks / rates.sms);
  const double scheduling = perSm * blockInterval;
  const double contention = block[AtomicTurns] * blocks * sample.hottestAtomicShare * atomicInterval;
  const double straggler = latencyOf(sample.longest);
  const double spread = (fullWaves * waveTime(wave)) + waveTime(blocks - (fullWaves * wave));
  const double clocks =
      std::max({overlapped(spread, std::max(straggler - alone, 0.0), 1.5), straggler, scheduling, contention});

  const size_t busiestPipe =
      std::max_element(block.counts.begin(), block.counts.begin() + pipeCount) - block.counts.begin();
  const double waiting = busy > 0.75 * alone ? 0 : std::max(waves * alone, straggler);
  const Limit worst = std::ranges::max(
      std::array<Limit, 7>{{{blocks * memory, GpuPart::Memory},
                            {blocks * l2, GpuPart::L2},
                            {perSm * busyAmong(std::min(resident, perSm)), partOfPipe.at(busiestPipe)},
                            {waiting, {}, blocks < rates.sms ? "too few blocks" : "latency"},
                            {scheduling, {}, "block scheduling"},
                            {contention, {}, "atomic contention"},
                            {launchMicroseconds * rates.clockMhz > clocks ? 2 * clocks : 0, {}, "launch overhead"}}},
      {}, &Limit::clocks);
  LaunchTime time{.microseconds = launchMicroseconds + (clocks / rates.clockMhz),
                  .bottleneck = worst.part ? causeIn(*worst.part, block.counts) : worst.name,
                  .part = worst.part,
                  .memoryBytes = moved - traffic.wasted,
                  .latencyMicroseconds = waiting / rates.clockMhz,
                  .contentionMicroseconds = contention / rates.clockMhz};
  const auto keepBusy = [&](GpuPart part, double busyClocks) {
    double& microseconds = time.busyMicroseconds.at(static_cast<size_t>(part));
    microseconds = std::max(microseconds, busyClocks / rates.clockMhz);
  };
  keepBusy(GpuPart::Memory, blocks * memory);
  keepBusy(GpuPart::L2, blocks * l2);
  for (size_t pipe = 0; pipe < pipeCount; ++pipe)
    keepBusy(partOfPipe.at(pipe), block.counts.at(pipe) * blocks / rates.sms);
  return time;
}

}  // namespace launchlab::engine::estimate
