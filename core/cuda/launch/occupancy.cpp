#include "core/cuda/launch/occupancy.h"

#include <cuda_occupancy.h>

#include <climits>

namespace launchlab::cuda {
namespace {

uint64_t blocksByRegisters(uint64_t registers, uint64_t warps, const Device& device) {
  const Limits& limits = device.limits;
  if (registers == 0) return saturated;
  if (registers > limits.registersPerThread) return 0;
  if (device.architecture < 20)
    return limits.registersPerSm /
           roundUp(roundUp(warps, limits.warpGranularity) * warpSize * registers, limits.registerUnit);
  const uint64_t perWarp = roundUp(warpSize * registers, limits.registerUnit);
  if (perWarp * roundUp(warps, registerPartitions(device)) > limits.registersPerBlock) return 0;
  return roundDown(limits.registersPerSm / perWarp, limits.warpGranularity) / warps;
}

/// For cards that NVIDIA's calculator does not know: 1.x, 2.x, and any newer than its header.
Occupancy limitsByFormula(const LaunchOnCard& launch, uint64_t warps) {
  const Limits& limits = launch.limits();
  const uint64_t shared = roundUp(saturatingAdd(launch.sharedBytes(), limits.sharedReserved), limits.sharedUnit);
  return {.byThreads = limits.threadsPerSm / warpSize / warps,
          .byRegisters = blocksByRegisters(registersOn(launch.facts, limits), warps, *launch.device),
          .byShared = shared == 0 ? saturated : limits.sharedPerSm / shared,
          .byBlockSlots = limits.blocksPerSm,
          .byBarriers = saturated};
}

/// Adds what only NVIDIA's calculator models: carve-outs and barriers.
void refineWithCalculator(Occupancy& occupancy, const LaunchOnCard& launch) {
  const Limits& limits = launch.limits();
  cudaOccDeviceProp device;
  device.computeMajor = launch.device->architecture / 10;
  device.computeMinor = launch.device->architecture % 10;
  device.maxThreadsPerBlock = static_cast<int>(limits.threadsPerBlock);
  device.maxThreadsPerMultiprocessor = static_cast<int>(limits.threadsPerSm);
  device.regsPerBlock = static_cast<int>(limits.registersPerBlock);
  device.regsPerMultiprocessor = static_cast<int>(limits.registersPerSm);
  device.warpSize = warpSize;
  device.sharedMemPerBlock = limits.sharedPerBlock;
  device.sharedMemPerMultiprocessor = limits.sharedPerSm;
  device.numSms = static_cast<int>(launch.device->sms);
  device.sharedMemPerBlockOptin = limits.sharedPerBlockOptIn;
  device.reservedSharedMemPerBlock = limits.sharedReserved;

  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = INT_MAX;
  kernel.numRegs = static_cast<int>(registersOn(launch.facts, limits));
  kernel.sharedSizeBytes = launch.facts.staticShared;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = launch.config.shared;
  kernel.numBlockBarriers = static_cast<int>(launch.facts.barriers);

  cudaOccDeviceState state;
  if (launch.config.carveout && launch.device->architecture >= 70) state.carveoutConfig = *launch.config.carveout;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, static_cast<int>(launch.threads()),
                                              launch.config.shared) != CUDA_OCC_SUCCESS)
    return;
  const auto widened = [](int limit) { return limit == INT_MAX ? saturated : static_cast<uint64_t>(limit); };
  occupancy.byThreads = widened(result.blockLimitWarps);
  occupancy.byRegisters = widened(result.blockLimitRegs);
  occupancy.byShared = widened(result.blockLimitSharedMem);
  if (result.blockLimitBarriers > 0 && result.blockLimitBarriers < result.blockLimitBlocks)
    occupancy.byBarriers = result.blockLimitBarriers;
}

bool blockIsAllowed(const LaunchOnCard& launch) {
  for (size_t axis = 0; axis < 3; ++axis)
    if (launch.config.block[axis] == 0 || launch.config.block[axis] > launch.limits().block[axis]) return false;
  if (launch.facts.requiredBlock && *launch.facts.requiredBlock != launch.config.block) return false;
  return launch.threads() <= launch.limits().threadsPerBlock &&
         (launch.facts.maxThreads == 0 || launch.threads() <= launch.facts.maxThreads);
}

}  // namespace

LaunchConfig inBlocks(LaunchConfig config, const KernelFacts& facts) {
  // The driver takes a block of one thread to mean the one that the kernel requires.
  const Dim3 required = facts.requiredBlock.value_or(config.block);
  if (volume(config.block) == 1 && volume(required) != 0 && volume(required) <= 1024) config.block = required;
  if (!facts.gridCountsClusters) return config;
  for (size_t axis = 0; facts.requiredCluster && axis < 3; ++axis)
    config.grid[axis] = saturatingMultiply(config.grid[axis], (*facts.requiredCluster)[axis]);
  return config;
}

Occupancy occupancyOf(const LaunchOnCard& launch) {
  const Limits& limits = launch.limits();
  if (!blockIsAllowed(launch))
    return {
        .byRegisters = saturated, .byShared = saturated, .byBlockSlots = limits.blocksPerSm, .byBarriers = saturated};
  const uint64_t warps = ceilDiv(launch.threads(), warpSize);
  Occupancy occupancy = limitsByFormula(launch, warps);
  if (launch.sharedBytes() > launch.sharedAllowed() || launch.facts.staticShared > limits.sharedPerBlock)
    occupancy.byShared = 0;
  // The calculator works in ints, so it sees only numbers that are known to be small.
  if (occupancy.byShared != 0 && occupancy.byRegisters != 0) refineWithCalculator(occupancy, launch);

  occupancy.blocksPerSm = std::min(
      {occupancy.byThreads, occupancy.byRegisters, occupancy.byShared, occupancy.byBlockSlots, occupancy.byBarriers});
  occupancy.warpsPerSm = occupancy.blocksPerSm * warps;
  occupancy.fraction = static_cast<double>(occupancy.warpsPerSm * warpSize) / static_cast<double>(limits.threadsPerSm);
  occupancy.blocksPerWave = occupancy.blocksPerSm * launch.device->sms;
  if (occupancy.blocksPerWave != 0)
    occupancy.waves = static_cast<double>(volume(launch.config.grid)) / static_cast<double>(occupancy.blocksPerWave);
  return occupancy;
}

std::vector<std::string> Occupancy::limitedBy() const {
  std::vector<std::string> names;
  for (const auto& [limit, name] : {std::pair{byThreads, "threads"},
                                    {byRegisters, "registers"},
                                    {byShared, "shared memory"},
                                    {byBlockSlots, "block slots"},
                                    {byBarriers, "barriers"}})
    if (limit == blocksPerSm) names.emplace_back(name);
  return names;
}

uint64_t threadsAllowedByRegisters(const KernelFacts& facts, const Device& device) {
  uint64_t warps = device.limits.threadsPerBlock / warpSize;
  while (warps != 0 && blocksByRegisters(registersOn(facts, device.limits), warps, device) == 0) --warps;
  return warps * warpSize;
}

uint64_t threadsAllowed(const KernelFacts& facts, const Device& device) {
  return std::min(threadsAllowedByRegisters(facts, device), facts.maxThreads != 0 ? facts.maxThreads : saturated);
}

}  // namespace launchlab::cuda
