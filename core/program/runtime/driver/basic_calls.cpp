// What programs that use the runtime call of the driver besides, on their way to a tensor map.
#include <cstdio>
#include <map>

#include "core/program/runtime/context.h"
#include "core/program/runtime/driver/driver_call.h"
#include "core/program/runtime/libraries/lacking.h"
#include "core/program/runtime/queries/card_attributes.h"
#include "core/program/runtime/queries/devices.h"

namespace launchlab::runtime {
namespace {

/// There is only the runtime's own, and it is always current.
CUcontext primaryContext(Call& call) { return reinterpret_cast<CUcontext>(&call.context); }

CUresult answerAbout(CUresult error, const char** place, const char* text) {
  if (place == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *place = driverErrorName(static_cast<cudaError_t>(error)) != nullptr ? text : nullptr;
  return *place != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

const char* driverErrorName(cudaError_t error) {
  static const std::map<int, const char*> names{
#include "driver_errors.inc"
  };
  const auto found = names.find(error);
  return found != names.end() ? found->second : nullptr;
}

void* driverFunction(std::string_view name) {
  // The header's macros turn the second of each pair into the latest version.
#define LAUNCHLAB_NAMED(function) {#function, reinterpret_cast<void*>(&(function))}
  static const std::map<std::string_view, void*> functions{LAUNCHLAB_NAMED(cuInit),
                                                           LAUNCHLAB_NAMED(cuDriverGetVersion),
                                                           LAUNCHLAB_NAMED(cuGetErrorName),
                                                           LAUNCHLAB_NAMED(cuGetErrorString),
                                                           LAUNCHLAB_NAMED(cuDeviceGet),
                                                           LAUNCHLAB_NAMED(cuDeviceGetCount),
                                                           LAUNCHLAB_NAMED(cuDeviceGetName),
                                                           LAUNCHLAB_NAMED(cuDeviceGetAttribute),
                                                           LAUNCHLAB_NAMED(cuDeviceTotalMem),
                                                           LAUNCHLAB_NAMED(cuDevicePrimaryCtxRetain),
                                                           LAUNCHLAB_NAMED(cuDevicePrimaryCtxRelease),
                                                           LAUNCHLAB_NAMED(cuCtxGetCurrent),
                                                           LAUNCHLAB_NAMED(cuCtxSetCurrent),
                                                           LAUNCHLAB_NAMED(cuCtxGetDevice),
                                                           LAUNCHLAB_NAMED(cuTensorMapEncodeTiled),
                                                           LAUNCHLAB_NAMED(cuTensorMapEncodeIm2col),
                                                           LAUNCHLAB_NAMED(cuTensorMapReplaceAddress)};
#undef LAUNCHLAB_NAMED
  const auto found = functions.find(name);
  return found != functions.end() ? found->second : nullptr;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's
extern "C" {

CUresult cuGetErrorName(CUresult error, const char** name) {
  return answerAbout(error, name, driverErrorName(static_cast<cudaError_t>(error)));
}

CUresult cuGetErrorString(CUresult error, const char** wording) {
  return answerAbout(error, wording, cudaGetErrorString(static_cast<cudaError_t>(error)));
}

CUresult cuGetProcAddress(const char* symbol, void** function, int /*version*/, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* status) {
  // NVIDIA's own runtime asks for every function there is, and could not work with these few.
  if (symbol != nullptr && driverFunction(symbol) == nullptr) endForLackOf(__func__, __builtin_return_address(0));
  return enterDriver(query("cuGetProcAddress"), [&](Call&) {
    require(symbol != nullptr);
    answer(function, driverFunction(symbol));
    if (status != nullptr) *status = CU_GET_PROC_ADDRESS_SUCCESS;
  });
}

CUresult cuInit(unsigned flags) {
  return enterDriver(query(__func__), [&](Call&) { require(flags == 0); });
}

CUresult cuDriverGetVersion(int* version) {
  return enterDriver(query(__func__), [&](Call&) { answer(version, CUDA_VERSION); });
}

CUresult cuDeviceGetCount(int* count) {
  return enterDriver(query(__func__), [&](Call&) { answer(count, 1); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return enterDriver(query(__func__), [&](Call& call) {
    requireDevice(call, ordinal);
    answer(device, 0);
  });
}

CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
  return enterDriver(query(__func__), [&](Call& call) {
    requireDevice(call, device);
    require(name != nullptr && room > 0);
    std::snprintf(name, room, "%s", cardProperties(call.context.device).name);
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return enterDriver(query(__func__), [&](Call& call) {
    requireDevice(call, device);
    const bool hasTensorMaps = call.context.device.architecture >= 90;
    answer(value, attribute == CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED ? int{hasTensorMaps}
                                                                               : attributeOf(call, attribute));
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return enterDriver(query("cuDeviceTotalMem"), [&](Call& call) {
    requireDevice(call, device);
    answer(bytes, cardProperties(call.context.device).totalGlobalMem);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return enterDriver(query(__func__), [&](Call& call) {
    requireDevice(call, device);
    answer(context, primaryContext(call));
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return enterDriver(query("cuDevicePrimaryCtxRelease"), [&](Call& call) { requireDevice(call, device); });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return enterDriver(query(__func__), [&](Call& call) { answer(context, primaryContext(call)); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return enterDriver(query(__func__), [&](Call& call) {
    require(context == nullptr || context == primaryContext(call), cudaErrorDeviceUninitialized);
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return enterDriver(query(__func__), [&](Call&) { answer(device, 0); });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
