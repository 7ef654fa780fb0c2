#include "core/program/runtime/queries/card_attributes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/cuda/device/catalogue.h"

namespace launchlab::runtime {
namespace {

/// The programming guide's, which are the same for every card that CUDA 13 supports.
const std::map<int, int>& textureLimits() {
  static const std::map<int, int> limits{
      {cudaDevAttrMaxTexture1DWidth, 131072},
      {cudaDevAttrMaxTexture1DLinearWidth, 1 << 28},
      {cudaDevAttrMaxTexture1DMipmappedWidth, 32768},
      {cudaDevAttrMaxTexture1DLayeredWidth, 32768},
      {cudaDevAttrMaxTexture1DLayeredLayers, 2048},
      {cudaDevAttrMaxTexture2DWidth, 131072},
      {cudaDevAttrMaxTexture2DHeight, 65536},
      {cudaDevAttrMaxTexture2DLinearWidth, 131072},
      {cudaDevAttrMaxTexture2DLinearHeight, 65000},
      {cudaDevAttrMaxTexture2DLinearPitch, 2097120},
      {cudaDevAttrMaxTexture2DMipmappedWidth, 32768},
      {cudaDevAttrMaxTexture2DMipmappedHeight, 32768},
      {cudaDevAttrMaxTexture2DGatherWidth, 32768},
      {cudaDevAttrMaxTexture2DGatherHeight, 32768},
      {cudaDevAttrMaxTexture2DLayeredWidth, 32768},
      {cudaDevAttrMaxTexture2DLayeredHeight, 32768},
      {cudaDevAttrMaxTexture2DLayeredLayers, 2048},
      {cudaDevAttrMaxTexture3DWidth, 16384},
      {cudaDevAttrMaxTexture3DHeight, 16384},
      {cudaDevAttrMaxTexture3DDepth, 16384},
      {cudaDevAttrMaxTexture3DWidthAlt, 8192},
      {cudaDevAttrMaxTexture3DHeightAlt, 8192},
      {cudaDevAttrMaxTexture3DDepthAlt, 32768},
      {cudaDevAttrMaxTextureCubemapWidth, 32768},
      {cudaDevAttrMaxTextureCubemapLayeredWidth, 32768},
      {cudaDevAttrMaxTextureCubemapLayeredLayers, 2046},
      {cudaDevAttrMaxSurface1DWidth, 32768},
      {cudaDevAttrMaxSurface1DLayeredWidth, 32768},
      {cudaDevAttrMaxSurface1DLayeredLayers, 2048},
      {cudaDevAttrMaxSurface2DWidth, 131072},
      {cudaDevAttrMaxSurface2DHeight, 65536},
      {cudaDevAttrMaxSurface2DLayeredWidth, 32768},
      {cudaDevAttrMaxSurface2DLayeredHeight, 32768},
      {cudaDevAttrMaxSurface2DLayeredLayers, 2048},
      {cudaDevAttrMaxSurface3DWidth, 16384},
      {cudaDevAttrMaxSurface3DHeight, 16384},
      {cudaDevAttrMaxSurface3DDepth, 16384},
      {cudaDevAttrMaxSurfaceCubemapWidth, 32768},
      {cudaDevAttrMaxSurfaceCubemapLayeredWidth, 32768},
      {cudaDevAttrMaxSurfaceCubemapLayeredLayers, 2046},
      {cudaDevAttrTextureAlignment, 512},
      {cudaDevAttrSurfaceAlignment, 512},
      {cudaDevAttrTexturePitchAlignment, 32},
  };
  return limits;
}

std::optional<uint64_t> catalogueFigure(const cuda::Device& card, int attribute) {
  const cuda::Limits& limits = card.limits;
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return limits.threadsPerBlock;
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
    case cudaDevAttrMaxBlockDimZ: return limits.block.at(attribute - cudaDevAttrMaxBlockDimX);
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: return limits.grid.at(attribute - cudaDevAttrMaxGridDimX);
    case cudaDevAttrMaxSharedMemoryPerBlock: return limits.sharedPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return limits.sharedPerBlockOptIn;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return limits.sharedPerSm;
    case cudaDevAttrReservedSharedMemoryPerBlock: return limits.sharedReserved;
    case cudaDevAttrMaxRegistersPerBlock: return limits.registersPerBlock;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return limits.registersPerSm;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return limits.threadsPerSm;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return limits.blocksPerSm;
    case cudaDevAttrMultiProcessorCount: return card.sms;
    case cudaDevAttrComputeCapabilityMajor: return card.architecture / 10;
    case cudaDevAttrComputeCapabilityMinor: return card.architecture % 10;
    case cudaDevAttrCooperativeLaunch: return limits.cooperative;
    case cudaDevAttrClusterLaunch: return limits.clusterBlocks != 0;
    case cudaDevAttrMemSyncDomainCount: return card.architecture >= 90 ? 4 : 1;
    case cudaDevAttrTotalConstantMemory: return 65536;
    case cudaDevAttrWarpSize: return warpSize;
    case cudaDevAttrMaxPitch: return std::numeric_limits<int>::max();
    default: return std::nullopt;
  }
}

/// The simulated machine is a Linux one with a single discrete card, which no display uses.
bool hasFeature(const cuda::Device& card, int attribute) {
  switch (attribute) {
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrGlobalL1CacheSupported:
    case cudaDevAttrLocalL1CacheSupported:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrHostRegisterReadOnlySupported:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
    case cudaDevAttrMemoryPoolsSupported: return true;
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrComputePreemptionSupported: return card.architecture >= 60;
    default: return false;
  }
}

/// The catalogue has only the bandwidth. The clock and the width multiply to it, which is what programs want them for.
CardAttribute memoryFigure(const cuda::Device& card, int attribute) {
  const double bandwidth = cuda::ratesOf(card).bandwidthGbPerSecond;
  const double bits = bandwidth >= 1500 && card.architecture < 120 ? 5120 : 256;
  const bool isRecorded = card.name == cuda::defaultCard().name;
  if (attribute == cudaDevAttrGlobalMemoryBusWidth)
    return {static_cast<int>(bits), isRecorded ? nullptr : "memory bus width"};
  return {static_cast<int>(std::lround(bandwidth * 8e3 / (2 * bits)) * 1000), isRecorded ? nullptr : "memory clock"};
}

std::optional<CardAttribute> uncertainFigure(const cuda::Device& card, int attribute) {
  const auto rates = [&] { return cuda::ratesOf(card); };
  const bool setsL2Aside = card.architecture >= 80;
  switch (attribute) {
    case cudaDevAttrMemoryClockRate:
    case cudaDevAttrGlobalMemoryBusWidth: return memoryFigure(card, attribute);
    case cudaDevAttrClockRate:
      return CardAttribute{static_cast<int>(rates().clockMhz * 1000), card.clockMhz > 0 ? nullptr : "clock"};
    case cudaDevAttrL2CacheSize:
      return CardAttribute{static_cast<int>(rates().l2Bytes), card.l2Bytes > 0 ? nullptr : "L2 size"};
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
      return CardAttribute{rates().fp64Lanes > 0 ? static_cast<int>(rates().fp32Lanes / rates().fp64Lanes) : 0};
    case cudaDevAttrAsyncEngineCount: return CardAttribute{2, "number of copy engines"};
    case cudaDevAttrMaxPersistingL2CacheSize:
      return setsL2Aside ? CardAttribute{static_cast<int>(rates().l2Bytes / 2), "persisting L2 size"} : CardAttribute{};
    case cudaDevAttrMaxAccessPolicyWindowSize:
      return setsL2Aside ? CardAttribute{1 << 27, "access policy window"} : CardAttribute{};
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<CardAttribute> cardAttribute(const cuda::Device& card, int attribute) {
  if (attribute <= 0 || attribute >= cudaDevAttrMax) return std::nullopt;
  if (const auto figure = catalogueFigure(card, attribute)) return CardAttribute{static_cast<int>(*figure)};
  if (const auto limit = textureLimits().find(attribute); limit != textureLimits().end())
    return CardAttribute{limit->second, card.architecture >= 75 ? nullptr : "texture limits"};
  return uncertainFigure(card, attribute).value_or(CardAttribute{hasFeature(card, attribute) ? 1 : 0});
}

}  // namespace launchlab::runtime
