#include "app/inject/roles.h"

#include <initializer_list>
#include <utility>

namespace launchlab::inject {

std::string_view plainName(std::string_view function) {
  while (function.starts_with('_')) function.remove_prefix(1);
  return function.substr(0, function.find('_'));
}

Role roleOf(std::string_view function) {
  using enum Role;
  const std::string_view name = plainName(function);
  const std::initializer_list<std::pair<std::string_view, Role>> roles{
      {"cuLaunchKernel", Launch},
      {"cuLaunchCooperativeKernel", CooperativeLaunch},
      {"cuLaunchKernelEx", LaunchEx},
      {"cuGraphLaunch", GraphLaunch},
      {"cuModuleLoadData", LoadModule},
      {"cuModuleLoadDataEx", LoadModule},
      {"cuModuleLoadFatBinary", LoadModule},
      {"cuModuleLoad", LoadModuleFile},
      {"cuLibraryLoadData", LoadLibrary},
      {"cuLibraryLoadFromFile", LoadLibraryFile},
      {"cuModuleUnload", Unload},
      {"cuLibraryUnload", Unload},
      {"cuFuncSetAttribute", FunctionAttribute},
      {"cuKernelSetAttribute", KernelAttribute},
      {"cuMemAlloc", Allocate},
      {"cuMemAllocAsync", Allocate},
      {"cuMemAllocFromPoolAsync", Allocate},
      {"cuMemAllocPitch", AllocatePitch},
      {"cuMemAllocManaged", AllocateManaged},
      {"cuMemAllocHost", AllocatePinned},
      {"cuMemHostAlloc", AllocatePinned},
      {"cuMemFree", Free},
      {"cuMemFreeAsync", Free},
      {"cuMemFreeHost", Free},
      {"cuMemcpyHtoD", Upload},
      {"cuMemcpyHtoDAsync", Upload},
      {"cuMemcpyDtoH", Download},
      {"cuMemcpyDtoHAsync", AsyncDownload},
      {"cuMemcpyDtoD", DeviceCopy},
      {"cuMemcpyDtoDAsync", DeviceCopy},
      {"cuMemcpy", AnyCopy},
      {"cuMemcpyAsync", AnyCopy},
      {"cuCtxSynchronize", SyncContext},
      {"cuStreamSynchronize", SyncStream},
      {"cuStreamQuery", SyncStream},
      {"cuCtxDestroy", EndContext},
      {"cuDevicePrimaryCtxReset", EndContext},
      {"cudaLaunchKernel", RuntimeLaunch},
      {"cudaLaunchCooperativeKernel", RuntimeCooperativeLaunch},
      {"cudaLaunchKernelExC", RuntimeLaunchEx},
      {"cudaMemcpy", RuntimeCopy},
      {"cudaMemcpyAsync", RuntimeCopy},
      {"cudaMemcpyToSymbol", RuntimeToSymbol},
      {"cudaMemcpyToSymbolAsync", RuntimeToSymbol},
      {"cudaMemcpyFromSymbol", RuntimeFromSymbol},
      {"cudaMemcpyFromSymbolAsync", RuntimeFromSymbol},
      {"cudaMemset", RuntimeMemset},
      {"cudaMemsetAsync", RuntimeMemset},
      {"cudaMemcpy2D", RuntimeCopy2D},
      {"cudaMemcpy2DAsync", RuntimeCopy2D},
      {"cudaGetLastError", LastError},
      {"cudaPeekAtLastError", LastError}};
  for (const auto& [known, role] : roles)
    if (name == known) return role;
  // Libraries ask questions that they expect to fail, and a few functions return something other than an error.
  for (const std::string_view part : {"Get", "CreateChannelDesc", "Register", "Unregister", "CallConfiguration"})
    if (name.find(part) != std::string_view::npos) return Ignored;
  if (name.starts_with("cuda")) return RuntimeOther;
  for (const std::string_view start : {"cuMemcpy", "cuMemset", "cuEventSynchronize", "cuMemCreate"})
    if (name.starts_with(start)) return Other;
  return Ignored;
}

}  // namespace launchlab::inject
