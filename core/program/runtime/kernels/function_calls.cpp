#include <fmt/core.h>

#include "core/base/units.h"
#include "core/program/runtime/kernels/kernels.h"
#include "core/program/runtime/kernels/modules.h"

namespace launchlab::runtime {
namespace {

Function& usable(Call& call, const void* hostFunction) {
  return call.context.part<Modules>().usableFunction(call, hostFunction);
}

void optIn(Call& call, Function& function, int value) {
  require(value >= 0);
  const auto bytes = static_cast<uint64_t>(value);
  const uint64_t own = function.kernel.facts.staticShared;
  const uint64_t most = call.context.device.limits.sharedPerBlockOptIn;
  const uint64_t limit = most - std::min(most, own);
  if (bytes <= limit) {
    function.settings.mostDynamicShared = bytes;
    return;
  }
  call.refuse(
      cudaErrorInvalidValue,
      Finding{.kind = FindingKind::SharedLimit,
              .message = fmt::format("{} opts in to {} of dynamic shared memory per block; this card's limit is {}{}.",
                                     function.shortName, counted(bytes, "byte"), withCommas(most),
                                     own != 0 ? fmt::format(", less the kernel's {} static", withCommas(own)) : ""),
              .value = bytes,
              .limit = limit,
              .fixes = {{fmt::format("Ask for {} (the kernel must then use less)", counted(limit, "byte")),
                         fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {});",
                                     function.shortName, limit)}}});
}

void setFunctionAttribute(Call& call, const void* hostFunction, cudaFuncAttribute attribute, int value) {
  Function& function = usable(call, hostFunction);
  FunctionSettings& settings = function.settings;
  switch (attribute) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize: return optIn(call, function, value);
    case cudaFuncAttributePreferredSharedMemoryCarveout:
      require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
      settings.carveout = value >= 0 ? std::optional(value) : std::nullopt;
      return;
    case cudaFuncAttributeClusterDimMustBeSet: settings.needsCluster = value != 0; return;
    case cudaFuncAttributeRequiredClusterWidth:
    case cudaFuncAttributeRequiredClusterHeight:
    case cudaFuncAttributeRequiredClusterDepth:
      require(!function.kernel.facts.requiredCluster, cudaErrorNotPermitted);
      require(value >= 0);
      settings.cluster.at(attribute - cudaFuncAttributeRequiredClusterWidth) = value;
      return;
    case cudaFuncAttributeNonPortableClusterSizeAllowed: settings.nonPortableCluster = value != 0; return;
    case cudaFuncAttributeClusterSchedulingPolicyPreference: settings.clusterPolicy = value; return;
    default: require(false);
  }
}

}  // namespace

cuda::LaunchOnCard launchOf(Call& call, const void* hostFunction) {
  return usable(call, hostFunction).on(call.context.device);
}

cudaFuncAttributes attributesOf(Call& call, const void* hostFunction) {
  const Function& function = usable(call, hostFunction);
  const cuda::Device& device = call.context.device;
  const cuda::KernelFacts facts = function.on(device).facts;
  const Dim3 cluster = facts.requiredCluster.value_or(Dim3{0, 0, 0});
  return {.sharedSizeBytes = facts.staticShared,
          .constSizeBytes = function.module->constantBytes,
          .localSizeBytes = facts.localBytes,
          .maxThreadsPerBlock = static_cast<int>(cuda::threadsAllowed(facts, device)),
          .numRegs = static_cast<int>(cuda::registersOn(facts, device.limits)),
          .ptxVersion = function.module->code.ptxArchitecture,
          .binaryVersion = function.module->code.binaryArchitecture,
          .maxDynamicSharedSizeBytes = static_cast<int>(function.mostDynamicShared(device)),
          .preferredShmemCarveout = function.settings.carveout.value_or(cudaSharedmemCarveoutDefault),
          .clusterDimMustBeSet = facts.needsCluster ? 1 : 0,
          .requiredClusterWidth = static_cast<int>(cluster[0]),
          .requiredClusterHeight = static_cast<int>(cluster[1]),
          .requiredClusterDepth = static_cast<int>(cluster[2]),
          .clusterSchedulingPolicyPreference = function.settings.clusterPolicy,
          .nonPortableClusterSizeAllowed = function.settings.nonPortableCluster ? 1 : 0};
}

extern "C" cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* func) {
  return enter({__func__}, [&](Call& call) {
    require(attr != nullptr);
    *attr = attributesOf(call, func);
  });
}

extern "C" cudaError_t cudaFuncSetAttribute(const void* func, cudaFuncAttribute attr, int value) {
  return enter({__func__}, [&](Call& call) { setFunctionAttribute(call, func, attr, value); });
}

extern "C" cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attr, int value,
                                                       int device) {
  return enter({__func__}, [&](Call& call) {
    require(device == 0, cudaErrorInvalidDevice);
    setFunctionAttribute(call, kernel, attr, value);
  });
}

/// Both are only hints, and the driver takes what the launch needs.
extern "C" cudaError_t cudaFuncSetCacheConfig(const void* func, cudaFuncCache cacheConfig) {
  return enter({__func__}, [&](Call& call) {
    usable(call, func);
    require(static_cast<unsigned>(cacheConfig) <= cudaFuncCachePreferEqual);
  });
}

extern "C" cudaError_t cudaFuncSetSharedMemConfig(const void* func, cudaSharedMemConfig config) {
  return enter({__func__}, [&](Call& call) {
    usable(call, func);
    require(static_cast<unsigned>(config) <= cudaSharedMemBankSizeEightByte);
  });
}

extern "C" cudaError_t cudaFuncGetName(const char** name, const void* func) {
  return enter({__func__}, [&](Call& call) {
    require(name != nullptr);
    *name = usable(call, func).kernel.symbol.c_str();
  });
}

extern "C" cudaError_t cudaFuncGetParamInfo(const void* func, size_t paramIndex, size_t* paramOffset,
                                            size_t* paramSize) {
  return enter({__func__}, [&](Call& call) {
    const auto& parameters = usable(call, func).decode(call.context.gpu.memory()).code->kernelParameters;
    require(paramOffset != nullptr && paramIndex < parameters.size());
    *paramOffset = parameters[paramIndex].offset;
    if (paramSize != nullptr) *paramSize = parameters[paramIndex].bytes;
  });
}

extern "C" cudaError_t cudaGetKernel(cudaKernel_t* kernelPtr, const void* entryFuncAddr) {
  return enter({__func__}, [&](Call& call) {
    require(kernelPtr != nullptr);
    call.context.part<Modules>().function(call, entryFuncAddr);
    *kernelPtr = static_cast<cudaKernel_t>(const_cast<void*>(entryFuncAddr));
  });
}

extern "C" cudaError_t cudaGetFuncBySymbol(cudaFunction_t* functionPtr, const void* symbolPtr) {
  return enter({__func__}, [&](Call& call) {
    require(functionPtr != nullptr);
    usable(call, symbolPtr);
    *functionPtr = static_cast<cudaFunction_t>(const_cast<void*>(symbolPtr));
  });
}

}  // namespace launchlab::runtime
