#include "core/cuda/launch/occupancy.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/program/runtime/context.h"
#include "core/program/runtime/kernels/kernels.h"
#include "core/program/runtime/queries/devices.h"

namespace launchlab::runtime {
namespace {

/// A block's shape does not matter here, only its size.
uint64_t residentBlocks(cuda::LaunchOnCard launch, const cudaFuncAttributes& kernel, uint64_t threads,
                        uint64_t shared) {
  if (shared > static_cast<uint64_t>(kernel.maxDynamicSharedSizeBytes)) return 0;
  launch.facts.requiredBlock.reset();
  launch.config.block = {threads, 1, 1};
  launch.config.shared = shared;
  return cuda::occupancyOf(launch).blocksPerSm;
}

void answerOccupancy(Call& call, int* blocks, const void* function, int threads, size_t shared) {
  require(threads > 0);
  answer(blocks, residentBlocks(launchOf(call, function), attributesOf(call, function), threads, shared));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's
extern "C" {

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared) {
  return enter({__func__}, [&](Call& call) { answerOccupancy(call, blocks, function, threads, shared); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t shared, unsigned flags) {
  return enter({__func__}, [&](Call& call) {
    require(flags <= cudaOccupancyDisableCachingOverride);
    answerOccupancy(call, blocks, function, threads, shared);
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* function, int blocks, int threads) {
  return enter({__func__}, [&](Call& call) {
    require(blocks > 0 && threads > 0);
    const cuda::LaunchOnCard launch = launchOf(call, function);
    const cudaFuncAttributes kernel = attributesOf(call, function);
    const auto fits = [&](int shared) {
      return std::cmp_greater_equal(residentBlocks(launch, kernel, threads, shared), blocks);
    };
    require(fits(0));
    const auto sizes = std::views::iota(0, kernel.maxDynamicSharedSizeBytes + 1);
    answer(bytes, std::ranges::partition_point(sizes, fits) - sizes.begin() - 1);
  });
}

/// A real card fits fewer where its groups of SMs do not divide into clusters, and the catalogue lacks those groups.
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function, const cudaLaunchConfig_t* config) {
  return enter({__func__}, [&](Call& call) {
    require(config != nullptr && (config->numAttrs == 0 || config->attrs != nullptr));
    cuda::LaunchOnCard launch = launchOf(call, function);
    applyAttributes(launch.config, {config->attrs, config->numAttrs});
    const uint64_t size = volume(launch.facts.requiredCluster.value_or(launch.config.cluster.value_or(Dim3{})));
    require(size != 0 && size <= launch.limits().clusterBlocks * (launch.config.nonPortableCluster ? 2 : 1),
            cudaErrorInvalidClusterSize);
    const uint64_t threads = volume({config->blockDim.x, config->blockDim.y, config->blockDim.z});
    answer(clusters, residentBlocks(launch, attributesOf(call, function), threads, config->dynamicSmemBytes) *
                         (call.context.device.sms / size));
    call.report({.kind = FindingKind::Guessed,
                 .severity = Severity::Advice,
                 .message =
                     "launchlab does not know how this card's SMs are grouped, so it may fit fewer clusters than "
                     "cudaOccupancyMaxActiveClusters answered."});
  });
}

/// The size that every card with clusters takes.
cudaError_t cudaOccupancyMaxPotentialClusterSize(int* size, const void* function, const cudaLaunchConfig_t* config) {
  return enter({__func__}, [&](Call& call) {
    require(config != nullptr);
    const cuda::LaunchOnCard launch = launchOf(call, function);
    const uint64_t most = launch.limits().clusterBlocks;
    const uint64_t bound = launch.facts.maxClusterBlocks != 0 ? std::min(launch.facts.maxClusterBlocks, most) : most;
    answer(size, launch.facts.requiredCluster ? volume(*launch.facts.requiredCluster) : bound);
  });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
