#pragma once

#include <cstdint>
#include <string_view>

namespace launchlab::inject {

/// What a CUDA function means to the recording. Those from `RuntimeOther` on are the runtime's.
enum class Role : uint8_t {
  Unseen,
  Ignored,
  Other,
  Launch,
  CooperativeLaunch,
  LaunchEx,
  GraphLaunch,
  LoadModule,
  LoadModuleFile,
  LoadLibrary,
  LoadLibraryFile,
  Unload,
  FunctionAttribute,
  KernelAttribute,
  Allocate,
  AllocatePitch,
  AllocateManaged,
  AllocatePinned,
  Free,
  Upload,
  Download,
  AsyncDownload,
  DeviceCopy,
  AnyCopy,
  SyncContext,
  SyncStream,
  EndContext,
  RuntimeOther,
  RuntimeLaunch,
  RuntimeCooperativeLaunch,
  RuntimeLaunchEx,
  RuntimeCopy,
  RuntimeToSymbol,
  RuntimeFromSymbol,
  RuntimeMemset,
  RuntimeCopy2D,
  LastError
};

/// Without the endings for versions and per-thread streams: "cuMemcpyHtoD" for "cuMemcpyHtoD_v2_ptds".
std::string_view plainName(std::string_view function);

/// By name, which unlike CUPTI's numbers also covers versions newer than this build.
Role roleOf(std::string_view function);

}  // namespace launchlab::inject
