#include "core/engine/estimate/suggestions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/memory_units.h"
#include "core/engine/estimate/block_timer.h"

namespace launchlab::engine::estimate {
namespace {

constexpr double leastGain = 1.1;

/// A change to the kernel, as what it does to a block's counters.
struct Change {
  const char* kind;
  /// What it is after. The line with the most of that is the place to start.
  double (*waste)(std::span<const double> counts);
  /// It returns the advice, or nothing where the change does not apply.
  std::string (*make)(SampledLaunch& changed);
};

void scale(Tally& block, std::initializer_list<Counter> counters, double factor) {
  for (const Counter counter : counters) block[counter] *= factor;
}

/// Takes away so much of a part, and so of the whole that it is in.
void reduce(Tally& block, Counter whole, Counter part, double kept = 0) {
  block[whole] = std::max(block[whole] - (block[part] * (1 - kept)), 0.0);
  block[part] *= kept;
}

std::string padShared(SampledLaunch& changed) {
  reduce(changed.sample.mean, LoadStore, BankConflicts);
  return "Pad the shared array's rows, or reorder its index, so that a warp's threads use different banks.";
}

std::string coalesce(SampledLaunch& changed) {
  Tally& block = changed.sample.mean;
  if (block[Sectors] < 1.5 * block[IdealSectors]) return {};
  reduce(block, LoadStore, ScatteredPasses);
  const double kept = std::min(block[IdealSectors] * sectorBytes / std::max(block[L2Bytes], 1.0), 1.0);
  block[Port] = block[LocalPort] + ((block[Port] - block[LocalPort]) * kept);
  const double others = block[LocalL2Load] + block[AtomicL2Load];
  block[L2Load] = others + ((block[L2Load] - others) * kept);
  for (size_t buffer = 0; buffer < buffersCounted; ++buffer) {
    block.of(buffer, ReadWaste) = block.of(buffer, WriteWaste) = block.of(buffer, Gathered) = 0;
    block.of(buffer, FirstWritten) = std::min(block.of(buffer, FirstWritten), block.of(buffer, Stored));
  }
  return "Make neighbouring threads touch neighbouring elements: swap the indices, or turn a tile in shared memory.";
}

std::string packLanes(SampledLaunch& changed) {
  Tally& block = changed.sample.mean;
  const bool picksByRemainder = block[PickingIssue] > 0;
  if (picksByRemainder) reduce(block, Special, DivisionSpecial, 1 - (block[PickingIssue] / block[DivisionIssue]));
  reduce(block, Issue, PickingIssue);
  if (block[Issue] == 0) return {};
  scale(block, {Issue, Integer, Float32, Float64, Special, LoadStore},
        std::max(1 - (block[IdleIssue] / block[Issue]), 0.0));
  if (picksByRemainder)
    return "A remainder picks the threads, so all divide and few work. Give the work to threads that are side by side.";
  if (changed.launch.threads() % sim::laneCount != 0)
    return "Make the block a multiple of 32 threads, and give its work to threads that are side by side.";
  return "Give the work to threads that are side by side, so that whole warps work or rest together.";
}

std::string avoidDivision(SampledLaunch& changed) {
  Tally& block = changed.sample.mean;
  block[DivisionIssue] -= block[PickingIssue];
  reduce(block, Special, DivisionSpecial);
  reduce(block, Issue, DivisionIssue, 0.2);
  return "Dividing by a variable takes some twenty instructions. Make the divisor a constant, or step the index "
         "instead.";
}

/// Each element is then loaded once by the block, and read four at a time from shared memory where that can be.
std::string tileInShared(SampledLaunch& changed) {
  constexpr double leastReuse = 4;
  constexpr double passesKept = 0.75;
  Tally& block = changed.sample.mean;
  if (block[GlobalLoadPasses] * 2 < block[LoadStore] ||
      block[IdealSectors] * sectorBytes < leastReuse * block[NewBytes])
    return {};
  reduce(block, LoadStore, GlobalLoadPasses, passesKept);
  scale(block, {Issue, Integer}, passesKept);
  scale(block, {Port, L2Load}, std::min(block[NewBytes] / std::max(block[L2Bytes], 1.0), 1.0));
  return "The block loads the same elements many times. Load each tile once into shared memory, and read it there.";
}

/// A thread that computes 4 × 4 outputs loads a quarter as much for each.
std::string reuseRegisters(SampledLaunch& changed) {
  constexpr double side = 4;
  Tally& block = changed.sample.mean;
  const double arithmetic = std::max({block[Float32], block[Float64], block[Tensor]});
  const double operations = block[Float32Operations] + block[Float64Operations] + block[TensorOperations];
  const double multiplyAddsEach = operations / (2 * sim::laneCount * block[SharedLoadPasses]);
  if (block[SharedLoadPasses] * 2 < block[LoadStore] - block[BankConflicts] || multiplyAddsEach < 0.5 ||
      multiplyAddsEach > side - 1)
    return {};
  scale(block, {LoadStore, Port, L2Load, Integer}, 1 / side);
  block[Issue] = arithmetic + (std::max(block[Issue] - arithmetic, 0.0) / side);
  return "Let each thread compute several outputs, such as 4 x 4, so that a value loaded into a register serves many.";
}

void dropLocalMemory(Tally& block) {
  reduce(block, LoadStore, LocalPasses);
  reduce(block, Port, LocalPort);
  reduce(block, L2Load, LocalL2Load);
  block[LocalRead] = block[LocalWritten] = block[SpillWaiting] = 0;
}

bool mostlySpills(const Tally& block) { return block[SpillBytes] > block[LocalPasses] * sim::laneCount; }

std::string stopSpilling(SampledLaunch& changed) {
  Tally& block = changed.sample.mean;
  if (!mostlySpills(block)) return {};
  dropLocalMemory(block);
  cuda::KernelFacts& facts = changed.launch.facts;
  const cuda::Limits& limits = changed.launch.limits();
  const uint64_t wanted = facts.registers + (facts.localBytes / 4);
  const uint64_t most = std::min<uint64_t>(
      limits.registersPerThread, roundDown(limits.registersPerBlock / roundUp(changed.launch.threads(), 128), 8));
  const bool isCapped = facts.registers + 8 <= most;
  facts.registers = std::max(facts.registers, std::min(wanted, most));
  if (isCapped)
    return "Registers spill to memory. Remove the cap that max_registers or __launch_bounds__ sets, or raise it.";
  return "Registers spill to memory. Keep fewer values alive in each thread, or use a smaller block.";
}

std::string unrollLocalArray(SampledLaunch& changed) {
  if (mostlySpills(changed.sample.mean)) return {};
  dropLocalMemory(changed.sample.mean);
  return "An array indexed at run time lives in local memory. Index it by constants, or move it to shared memory.";
}

std::string combineAtomics(SampledLaunch& changed) {
  Tally& block = changed.sample.mean;
  if (changed.sample.hottestAtomicShare == 0 && block[SharedAtomics] == 0) return {};
  const double kept = 1.0 / sim::laneCount;
  reduce(block, L2Load, AtomicL2Load, kept);
  reduce(block, LoadStore, SharedAtomics, kept);
  block[AtomicTurns] *= kept;
  return "Many atomics meet at the same places. Combine them within the warp or the block first.";
}

std::string useFloats(SampledLaunch& changed) {
  Tally& block = changed.sample.mean;
  reduce(block, Special, DoubleConversions);
  block[Float32] += std::exchange(block[Float64], 0) * changed.rates.fp64Lanes / changed.rates.fp32Lanes;
  return "It computes in double. Where float will do, use that, with constants such as 0.5f and functions such as "
         "powf.";
}

constexpr auto changes = std::to_array<Change>({
    {"pad-shared", [](auto counts) { return counts[BankConflicts]; }, padShared},
    {"coalesce", [](auto counts) { return counts[Sectors] - counts[IdealSectors]; }, coalesce},
    {"pack-lanes", [](auto counts) { return counts[IdleIssue] + counts[PickingIssue]; }, packLanes},
    {"avoid-division", [](auto counts) { return counts[DivisionIssue] - counts[PickingIssue]; }, avoidDivision},
    {"tile-in-shared", [](auto counts) { return counts[GlobalLoadPasses]; }, tileInShared},
    {"reuse-registers", [](auto counts) { return counts[SharedLoadPasses]; }, reuseRegisters},
    {"stop-spilling", [](auto counts) { return counts[SpillBytes]; }, stopSpilling},
    {"leave-local-memory", [](auto counts) { return counts[LocalPasses]; }, unrollLocalArray},
    {"combine-atomics", [](auto counts) { return counts[AtomicTurns] + counts[SharedAtomics]; }, combineAtomics},
    {"use-floats", [](auto counts) { return counts[Float64] + counts[DoubleConversions]; }, useFloats},
});

/// A block's time alone includes its use of the pipes, so it falls with that.
void shortenClocks(SampledLaunch& changed, const Tally& before) {
  const auto warps = static_cast<double>(ceilDiv(changed.launch.threads(), sim::laneCount));
  const auto busy = [&](const Tally& block) {
    return busyTime(std::span(block.counts).first<pipeCount>(), warps, changed.rates);
  };
  const double was = busy(before);
  const double is = std::min(busy(changed.sample.mean), was);
  if (was == 0) return;
  const double spared = (was - is) + ((before[SpillWaiting] - changed.sample.mean[SpillWaiting]) / warps);
  for (Time* clock : {&changed.sample.mean.clock, &changed.sample.longest})
    *clock = later(*clock - spared, *clock * (is / was));
}

/// The same threads in blocks of another size, each doing what it does now.
SampledLaunch withBlocksOf(SampledLaunch sampled, uint64_t threads) {
  LaunchConfig& config = sampled.launch.config;
  const uint64_t now = sampled.launch.threads();
  Tally block;
  block.add(sampled.sample.mean, static_cast<double>(threads) / static_cast<double>(now));
  const auto busy = [&](const Tally& tally) {
    return *std::max_element(tally.counts.begin(), tally.counts.begin() + pipeCount);
  };
  block.clock = sampled.sample.mean.clock + (busy(block) - busy(sampled.sample.mean));
  sampled.sample.mean = std::move(block);
  config.grid = {ceilDiv(saturatingMultiply(volume(config.grid), now), threads), 1, 1};
  config.block = {threads, 1, 1};
  config.shared = config.shared * threads / now;
  return sampled;
}

/// The same work in more blocks.
SampledLaunch spreadOver(SampledLaunch sampled, uint64_t blocks) {
  const double share = static_cast<double>(volume(sampled.launch.config.grid)) / static_cast<double>(blocks);
  Tally block;
  block.add(sampled.sample.mean, share);
  sampled.sample.mean = std::move(block);
  sampled.sample.longest *= share;
  sampled.launch.config.grid = {blocks, 1, 1};
  return sampled;
}

}  // namespace

std::optional<Suggestion> bestChange(const SampledLaunch& sampled, const LoweredKernel& kernel) {
  const Tally& block = sampled.sample.mean;
  const double now = timeOf(sampled).microseconds;
  std::optional<Suggestion> best;
  const auto offer = [&](Suggestion suggestion, const SampledLaunch& changed, double margin = 1) {
    const LaunchTime time = timeOf(changed);
    suggestion.gain = now / std::max(time.microseconds, std::ranges::max(time.busyMicroseconds));
    if (suggestion.gain > (best ? best->gain * margin : leastGain)) best = std::move(suggestion);
  };
  for (const Change& change : changes) {
    if (change.waste(block.counts) <= 0) continue;
    SampledLaunch changed = sampled;
    std::string advice = change.make(changed);
    if (advice.empty()) continue;
    shortenClocks(changed, block);
    const auto worst =
        std::ranges::max_element(block.sites, {}, [&](const Counts& site) { return change.waste(site); });
    const sim::Site& site = kernel.code.sites.at(worst - block.sites.begin());
    offer({change.kind, std::move(advice), site.file, site.line}, changed);
  }

  const cuda::LaunchOnCard& launch = sampled.launch;
  if (launch.config.cluster || launch.facts.requiredCluster) return best;
  // A larger one must gain a tenth more, since blocks that are too large have costs that this does not see.
  for (const uint64_t threads : {256, 512})
    if (const SampledLaunch resized = withBlocksOf(sampled, threads);
        launch.threads() < threads && !launch.facts.requiredBlock && cuda::occupancyOf(resized.launch).blocksPerSm != 0)
      offer({"larger-blocks",
             fmt::format("Use blocks of about {} threads. A sweep of the block finds the best size.", threads)},
            resized, threads > 256 ? leastGain : 1);
  const auto wave = static_cast<uint64_t>(sampled.rates.sms) * cuda::occupancyOf(launch).blocksPerSm;
  if (volume(launch.config.grid) * 2 <= wave)
    offer({"more-blocks", "The grid leaves most of the GPU idle. Split the work among more threads, in more blocks."},
          spreadOver(sampled, wave));
  return best;
}

}  // namespace launchlab::engine::estimate
