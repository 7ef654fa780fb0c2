#include "core/program/build/removed_names.h"

#include <array>
#include <map>

#include "core/base/text.h"

namespace launchlab::program {
namespace {
using enum RemovedName::Kind;

constexpr std::string_view checksTheCall =
    "(call) do { cudaError_t error_ = (call); if (error_ != cudaSuccess) { fprintf(stderr, \"%s:%d: %s\\n\", __FILE__, "
    "__LINE__, cudaGetErrorString(error_)); exit(1); } } while (0)";
constexpr std::string_view checksTheLaunch =
    "(text) do { cudaError_t error_ = cudaGetLastError(); if (error_ != cudaSuccess) { fprintf(stderr, \"%s: %s\\n\", "
    "text, cudaGetErrorString(error_)); exit(1); } } while (0)";

constexpr auto removedNames = std::to_array<RemovedName>({
    {"cudaThreadSynchronize", Renamed, 13, "cudaDeviceSynchronize"},
    {"cudaThreadExit", Renamed, 13, "cudaDeviceReset"},
    {"cudaThreadSetLimit", Renamed, 13, "cudaDeviceSetLimit"},
    {"cudaThreadGetLimit", Renamed, 13, "cudaDeviceGetLimit"},
    {"cudaThreadSetCacheConfig", Renamed, 13, "cudaDeviceSetCacheConfig"},
    {"cudaThreadGetCacheConfig", Renamed, 13, "cudaDeviceGetCacheConfig"},
    {"cutilDeviceSynchronize", Renamed, 12, "cudaDeviceSynchronize"},
    {"cutilDeviceReset", Renamed, 12, "cudaDeviceReset"},
    {"syncthreads", Renamed, 12, "__syncthreads"},
    {"int_as_float", Renamed, 12, "__int_as_float"},
    {"float_as_int", Renamed, 12, "__float_as_int"},
    {"uint_as_float", Renamed, 12, "__uint_as_float"},
    {"float_as_uint", Renamed, 12, "__float_as_uint"},
    {"mul24", Renamed, 12, "__mul24"},
    {"umul24", Renamed, 12, "__umul24"},
    {"__shfl __shfl_up __shfl_down __shfl_xor __any __all __ballot", Warp, 12},
    {"texture cudaBindTexture cudaBindTexture2D cudaBindTextureToArray cudaBindTextureToMipmappedArray "
     "cudaUnbindTexture cudaGetTextureReference cudaGetTextureAlignmentOffset",
     Replaced, 12, "cudaTextureObject_t tex;\ncudaCreateTextureObject(&tex, &resource, &description, nullptr);",
     "Pass the kernel a texture object, or a const pointer"},
    {"surface cudaBindSurfaceToArray cudaGetSurfaceReference", Replaced, 12,
     "cudaSurfaceObject_t surf;\ncudaCreateSurfaceObject(&surf, &resource);", "Pass the kernel a surface object"},
    {"cudaConfigureCall cudaSetupArgument cudaLaunch", Replaced, 12, "kernel<<<grid, block, shared, stream>>>(...);",
     "Launch with <<<...>>> or cudaLaunchKernel"},
    {"cudaLaunchCooperativeKernelMultiDevice", Replaced, 13,
     "cudaLaunchCooperativeKernel(kernel, grid, block, arguments, shared, stream);", "Launch on each device in turn"},
    {"cudaSetDoubleForDevice cudaSetDoubleForHost", Replaced, 13, "", "Delete the call, since every GPU has doubles"},
    {"cudaProfilerInitialize", Replaced, 12, "cudaProfilerStart();", "Give the settings to the profiler itself"},
    {"deviceOverlap", RenamedField, 13, "asyncEngineCount"},
    {"memoryType", RenamedField, 12, "type"},
    {"clockRate", Attribute, 13, "cudaDevAttrClockRate"},
    {"memoryClockRate", Attribute, 13, "cudaDevAttrMemoryClockRate"},
    {"computeMode", Attribute, 13, "cudaDevAttrComputeMode"},
    {"kernelExecTimeoutEnabled", Attribute, 13, "cudaDevAttrKernelExecTimeout"},
    {"maxTexture1DLinear", Attribute, 13, "cudaDevAttrMaxTexture1DLinearWidth"},
    {"singleToDoublePrecisionPerfRatio", Attribute, 13, "cudaDevAttrSingleToDoublePrecisionPerfRatio"},
    {"cooperativeMultiDeviceLaunch", Attribute, 13, "cudaDevAttrCooperativeLaunch"},
    {"CUDA_SAFE_CALL CUDA_SAFE_CALL_NO_SYNC cutilSafeCall cutilSafeCallNoSync", CutilMacro, 12, checksTheCall},
    {"CUT_CHECK_ERROR cutilCheckMsg", CutilMacro, 12, checksTheLaunch},
    {"CUT_SAFE_CALL cutilCheckError", CutilMacro, 12, "(call) (call)"},
    {"CUT_DEVICE_INIT cutilDeviceInit", CutilMacro, 12, "(...) cudaSetDevice(0)"},
    {"CUT_EXIT cutilExit", CutilMacro, 12, "(...) exit(0)"},
    {"cutGetMaxGflopsDeviceId", CutilMacro, 12, "() 0"},
    {"cutCreateTimer cutStartTimer cutStopTimer cutResetTimer cutGetTimerValue cutGetAverageTimerValue cutDeleteTimer",
     CutilCall, 12,
     "cudaEventRecord(start);\n...\ncudaEventRecord(stop);\ncudaEventSynchronize(stop);\n"
     "cudaEventElapsedTime(&milliseconds, start, stop);",
     "Time it with CUDA's events"},
    {"cuPrintf cudaPrintfInit cudaPrintfDisplay cudaPrintfEnd", CutilCall, 12,
     "printf(\"%d\\n\", value);  // in the kernel\ncudaDeviceSynchronize();  // after its launch",
     "Call printf in the kernel"},
    {"cutil.h cutil_inline.h cutil_inline_runtime.h", CutilHeader, 12},
    {"cutil_math.h", Header, 12, "", "Use helper_math.h from NVIDIA's cuda-samples"},
    {"shrUtils.h shrQATest.h", Header, 12, "", "Use helper_functions.h from NVIDIA's cuda-samples"},
    {"cuPrintf.cu cuPrintf.cuh", Header, 12, "stdio.h"},
    {"nvToolsExt.h", Header, 12, "nvtx3/nvToolsExt.h"},
    {"cuda_texture_types.h cuda_surface_types.h texture_fetch_functions.h surface_functions.h", Header, 12,
     "cuda_runtime.h"},
});

}  // namespace

const RemovedName* removedNamed(std::string_view name) {
  static const auto byName = [] {
    std::map<std::string_view, const RemovedName*> all;
    for (const RemovedName& removed : removedNames)
      for (const std::string_view each : split(removed.names, ' ')) all[each] = &removed;
    return all;
  }();
  const auto found = byName.find(name);
  return found == byName.end() ? nullptr : found->second;
}

}  // namespace launchlab::program
