#include "core/program/runtime/queries/devices.h"

#include <fmt/core.h>

#include <bit>
#include <cstdio>

#include "core/program/runtime/context.h"
#include "core/program/runtime/queries/card_attributes.h"

namespace launchlab::runtime {
namespace {

/// Choices that change nothing on the simulator, kept so that they can be read back.
struct DeviceChoices : Part {
  explicit DeviceChoices(Context& /*context*/) {}
  void reset() override {
    flags = 0;
    cache = cudaFuncCachePreferNone;
  }

  unsigned flags = 0;
  cudaFuncCache cache = cudaFuncCachePreferNone;
};

void setDeviceFlags(Call& call, unsigned flags) {
  require((flags & ~cudaDeviceMask) == 0 && std::popcount(flags & cudaDeviceScheduleMask) <= 1);
  call.context.part<DeviceChoices>().flags = flags;
}

}  // namespace

int attributeOf(Call& call, int attribute) {
  const std::optional<CardAttribute> found = cardAttribute(call.context.device, attribute);
  require(found.has_value());
  if (found->assumed != nullptr)
    call.report({.kind = FindingKind::Guessed,
                 .severity = Severity::Advice,
                 .message = fmt::format("launchlab does not know the {} of the {}, so {} answered {}, an assumption.",
                                        found->assumed, call.context.device.name, call.name(), found->value)});
  return found->value;
}

void requireDevice(Call& call, int device) {
  if (device == 0) return;
  call.refuse(cudaErrorInvalidDevice,
              Finding{.kind = FindingKind::Refused,
                      .message = fmt::format("{} asks for device {}, but the simulator has one GPU, which is device 0.",
                                             call.name(), device),
                      .fixes = {{.label = "Use only the devices that cudaGetDeviceCount counts"}}});
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's
extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return enter(query(__func__), [&](Call&) { answer(count, 1); });
}

cudaError_t cudaGetDevice(int* device) {
  return enter(query(__func__), [&](Call&) { answer(device, 0); });
}

cudaError_t cudaSetDevice(int device) {
  return enter(query(__func__), [&](Call& call) { requireDevice(call, device); });
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  return enter({__func__}, [&](Call& call) {
    requireDevice(call, device);
    require((flags & ~cudaInitDeviceFlagsAreValid) == 0);
    if (flags != 0) setDeviceFlags(call, deviceFlags);
  });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return enter(query(__func__), [&](Call&) {
    require(wanted != nullptr);
    answer(device, 0);
  });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return enter(query(__func__), [&](Call& call) {
    require(count == 0 || (count > 0 && devices != nullptr));
    for (int index = 0; index < count; ++index) requireDevice(call, devices[index]);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return enter(query(__func__), [&](Call& call) {
    requireDevice(call, device);
    answer(properties, cardProperties(call.context.device));
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return enter(query(__func__), [&](Call& call) {
    requireDevice(call, device);
    answer(value, attributeOf(call, attribute));
  });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const cudaChannelFormatDesc* format, int device) {
  return enter(query(__func__), [&](Call& call) {
    requireDevice(call, device);
    require(format != nullptr);
    answer(width, attributeOf(call, cudaDevAttrMaxTexture1DLinearWidth));
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
  return enter(query(__func__), [&](Call& call) {
    requireDevice(call, device);
    require(text != nullptr && size > 0);
    require(std::snprintf(text, size, "0000:00:00.0") < size);
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return enter(query(__func__), [&](Call&) {
    require(text != nullptr && std::string_view(text).find(':') != std::string_view::npos);
    require(std::string_view(text).find_first_not_of("0:.") == std::string_view::npos, cudaErrorInvalidDevice);
    answer(device, 0);
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return enter({__func__}, [&](Call& call) { setDeviceFlags(call, flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return enter({__func__},
               [&](Call& call) { answer(flags, call.context.part<DeviceChoices>().flags | cudaDeviceMapHost); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return enter({__func__}, [&](Call& call) {
    require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual);
    call.context.part<DeviceChoices>().cache = preference;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return enter({__func__}, [&](Call& call) { answer(preference, call.context.part<DeviceChoices>().cache); });
}

/// Every card since Kepler has banks of a fixed size, and ignores it.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
  return enter({__func__}, [&](Call&) { require(static_cast<unsigned>(banks) <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return enter({__func__}, [&](Call&) { answer(banks, cudaSharedMemBankSizeFourByte); });
}

/// A hint about the cache, which changes no result.
cudaError_t cudaCtxResetPersistingL2Cache() {
  return enter({__func__}, [](Call&) {});
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return enter(query(__func__), [&](Call&) { answer(version, CUDART_VERSION); });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return enter(query(__func__), [&](Call&) { answer(version, CUDART_VERSION); });
}

/// With no profiler attached, CUDA's do nothing either.
cudaError_t cudaProfilerStart() {
  return enter({__func__}, [](Call&) {});
}

cudaError_t cudaProfilerStop() {
  return enter({__func__}, [](Call&) {});
}

// A device is not its own peer, and there is no other.

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return enter(query(__func__), [&](Call& call) {
    requireDevice(call, device);
    requireDevice(call, peer);
    answer(can, 0);
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return enter({__func__}, [&](Call& call) {
    requireDevice(call, peer);
    require(false, flags != 0 ? cudaErrorInvalidValue : cudaErrorPeerAccessUnsupported);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return enter({__func__}, [&](Call& call) {
    requireDevice(call, peer);
    require(false, cudaErrorPeerAccessNotEnabled);
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* /*value*/, cudaDeviceP2PAttr /*attribute*/, int from, int to) {
  return enter(query(__func__), [&](Call& call) {
    requireDevice(call, from);
    requireDevice(call, to);
    require(false, cudaErrorInvalidDevice);
  });
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
