#include <type_traits>

#include "core/program/runtime/queries/card_attributes.h"

namespace launchlab::runtime {

cudaDeviceProp cardProperties(const cuda::Device& card) {
  cudaDeviceProp all{};
  card.name.copy(all.name, sizeof(all.name) - 1);
  all.totalGlobalMem = card.memoryBytes;
  const auto set = [&]<class Field>(Field& field, auto... attributes) {
    auto* next = reinterpret_cast<std::remove_extent_t<Field>*>(&field);
    ((*next++ = cardAttribute(card, attributes)->value), ...);
  };
  set(all.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock);
  set(all.regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
  set(all.warpSize, cudaDevAttrWarpSize);
  set(all.memPitch, cudaDevAttrMaxPitch);
  set(all.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock);
  set(all.maxThreadsDim, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ);
  set(all.maxGridSize, cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ);
  set(all.totalConstMem, cudaDevAttrTotalConstantMemory);
  set(all.major, cudaDevAttrComputeCapabilityMajor);
  set(all.minor, cudaDevAttrComputeCapabilityMinor);
  set(all.multiProcessorCount, cudaDevAttrMultiProcessorCount);
  set(all.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth);
  set(all.l2CacheSize, cudaDevAttrL2CacheSize);
  set(all.persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize);
  set(all.accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize);
  set(all.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
  set(all.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
  set(all.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  set(all.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  set(all.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock);
  set(all.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
  set(all.asyncEngineCount, cudaDevAttrAsyncEngineCount);
  set(all.canMapHostMemory, cudaDevAttrCanMapHostMemory);
  set(all.concurrentKernels, cudaDevAttrConcurrentKernels);
  set(all.unifiedAddressing, cudaDevAttrUnifiedAddressing);
  set(all.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported);
  set(all.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported);
  set(all.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported);
  set(all.managedMemory, cudaDevAttrManagedMemory);
  set(all.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess);
  set(all.computePreemptionSupported, cudaDevAttrComputePreemptionSupported);
  set(all.canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem);
  set(all.cooperativeLaunch, cudaDevAttrCooperativeLaunch);
  set(all.clusterLaunch, cudaDevAttrClusterLaunch);
  set(all.hostRegisterSupported, cudaDevAttrHostRegisterSupported);
  set(all.hostRegisterReadOnlySupported, cudaDevAttrHostRegisterReadOnlySupported);
  set(all.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported);
  set(all.textureAlignment, cudaDevAttrTextureAlignment);
  set(all.texturePitchAlignment, cudaDevAttrTexturePitchAlignment);
  set(all.surfaceAlignment, cudaDevAttrSurfaceAlignment);
  set(all.maxTexture1D, cudaDevAttrMaxTexture1DWidth);
  set(all.maxTexture1DMipmap, cudaDevAttrMaxTexture1DMipmappedWidth);
  set(all.maxTexture2D, cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight);
  set(all.maxTexture2DMipmap, cudaDevAttrMaxTexture2DMipmappedWidth, cudaDevAttrMaxTexture2DMipmappedHeight);
  set(all.maxTexture2DLinear, cudaDevAttrMaxTexture2DLinearWidth, cudaDevAttrMaxTexture2DLinearHeight,
      cudaDevAttrMaxTexture2DLinearPitch);
  set(all.maxTexture2DGather, cudaDevAttrMaxTexture2DGatherWidth, cudaDevAttrMaxTexture2DGatherHeight);
  set(all.maxTexture3D, cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth);
  set(all.maxTexture3DAlt, cudaDevAttrMaxTexture3DWidthAlt, cudaDevAttrMaxTexture3DHeightAlt,
      cudaDevAttrMaxTexture3DDepthAlt);
  set(all.maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth);
  set(all.maxTexture1DLayered, cudaDevAttrMaxTexture1DLayeredWidth, cudaDevAttrMaxTexture1DLayeredLayers);
  set(all.maxTexture2DLayered, cudaDevAttrMaxTexture2DLayeredWidth, cudaDevAttrMaxTexture2DLayeredHeight,
      cudaDevAttrMaxTexture2DLayeredLayers);
  set(all.maxTextureCubemapLayered, cudaDevAttrMaxTextureCubemapLayeredWidth,
      cudaDevAttrMaxTextureCubemapLayeredLayers);
  set(all.maxSurface1D, cudaDevAttrMaxSurface1DWidth);
  set(all.maxSurface2D, cudaDevAttrMaxSurface2DWidth, cudaDevAttrMaxSurface2DHeight);
  set(all.maxSurface3D, cudaDevAttrMaxSurface3DWidth, cudaDevAttrMaxSurface3DHeight, cudaDevAttrMaxSurface3DDepth);
  set(all.maxSurface1DLayered, cudaDevAttrMaxSurface1DLayeredWidth, cudaDevAttrMaxSurface1DLayeredLayers);
  set(all.maxSurface2DLayered, cudaDevAttrMaxSurface2DLayeredWidth, cudaDevAttrMaxSurface2DLayeredHeight,
      cudaDevAttrMaxSurface2DLayeredLayers);
  set(all.maxSurfaceCubemap, cudaDevAttrMaxSurfaceCubemapWidth);
  set(all.maxSurfaceCubemapLayered, cudaDevAttrMaxSurfaceCubemapLayeredWidth,
      cudaDevAttrMaxSurfaceCubemapLayeredLayers);
  return all;
}

}  // namespace launchlab::runtime
