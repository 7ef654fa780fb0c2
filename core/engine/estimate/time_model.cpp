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
    once.read += (fills ? used : read) + (all(FirstRead) < 1.5 * size ? all(ReadWaste) : 0);
    once.written += written + (fills ? all(WriteWaste) * written / all(FirstWritten) : 0);
    gathered +=
        std::max(all(Gathered) - read - written, 0.0) * std::max(1 - (rates.l2Bytes * l2KeepsGathered / used), 0.0);
    if (used > rates.l2Bytes / 4) late += all(ReadAgainLate);
    if (std::min(block.of(buffer, FirstRead), size) > rates.l2Bytes) late += read * (waves - 1);
  }
  if (rates.l2Bytes == 0) return {std::max(once.read, block[L2ReadBytes] * blocks), once.written};
  const double fill = workingSet / rates.l2Bytes;
  const double lost = std::clamp((fill - l2KeepsAll) / (l2KeepsNone - l2KeepsAll), 0.0, 1.0);
  const double missed = cache == CacheState::Cold ? 1 : lost;
  return {(once.read * missed) + gathered + (late * lost), once.written * missed};
}

const char* nameOfLoadStoreLimit(const Tally& block) {
  const double third = block[LoadStore] / 3;
  if (block[SharedAtomics] > third) return "shared atomics";
  if (block[BankConflicts] > third) return "bank conflicts";
  if (block[ScatteredPasses] > third) return "uncoalesced access";
  if (block[LocalPasses] > third) return "local memory";
  return block[SharedPasses] * 2 > block[LoadStore] ? "shared memory bandwidth" : "L1 bandwidth";
}

const char* nameOfBusiestPipe(const Tally& block) {
  const auto* busiest = std::max_element(block.counts.begin(), block.counts.begin() + pipeCount);
  const bool isScattered = block[ExtraLines] * 2 > block[Port];
  switch (busiest - block.counts.begin()) {
    case Issue: return block[Float32] > 0.7 * block[Issue] ? "FP32 arithmetic" : "instruction issue";
    case Integer: return "integer arithmetic";
    case Float32: return "FP32 arithmetic";
    case Float64: return "FP64 arithmetic";
    case Special: return "special functions";
    case Tensor: return "tensor cores";
    case LoadStore: return nameOfLoadStoreLimit(block);
    default: return isScattered ? "uncoalesced access" : "L2 bandwidth";
  }
}

}  // namespace

LaunchTime timeOf(const GridSample& sample, const cuda::LaunchOnCard& launch, const cuda::Rates& rates,
                  CacheState cache) {
  const Tally& block = sample.mean;
  const auto blocks = static_cast<double>(volume(launch.config.grid));
  const double resident = std::max(static_cast<double>(cuda::occupancyOf(launch).blocksPerSm), 1.0);
  const double wave = resident * rates.sms;
  const double waves = std::ceil(blocks / wave);
  const Traffic traffic = memoryTraffic(sample, blocks, waves, rates, cache);

  // A warp waits for the slowest of its loads, so a few misses cost more than their share.
  const double missShare = std::sqrt(std::min(traffic.read / std::max(block[L2ReadBytes] * blocks, 1.0), 1.0));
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
  const double atomicBytes = block[AtomicTurns] * l2AtomicCost;
  const double l2Bytes = block[L2Load] + atomicBytes;
  const double l2 = l2Bytes / (rates.l2BytesPerSmClock * rates.sms);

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

  const std::vector<std::pair<double, const char*>> limits{
      {blocks * memory, "memory bandwidth"},
      {blocks * l2, atomicBytes * 2 > l2Bytes ? "global atomics" : "L2 bandwidth"},
      {perSm * busyAmong(std::min(resident, perSm)), nameOfBusiestPipe(block)},
      {busy > 0.75 * alone ? 0 : std::max(waves * alone, straggler), blocks < rates.sms ? "too few blocks" : "latency"},
      {scheduling, "block scheduling"},
      {contention, "atomic contention"},
      {launchMicroseconds * rates.clockMhz > clocks ? 2 * clocks : 0, "launch overhead"}};
  const auto worst =
      std::max_element(limits.begin(), limits.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  return {launchMicroseconds + (clocks / rates.clockMhz), worst->second};
}

}  // namespace launchlab::engine::estimate
