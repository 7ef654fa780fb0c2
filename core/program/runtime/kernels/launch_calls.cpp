#include <array>

#include "core/program/runtime/context.h"
#include "core/program/runtime/kernels/kernels.h"
#include "core/program/runtime/kernels/launch_keeper.h"

namespace launchlab::runtime {
namespace {

/// What stands between <<< and >>>. Launches nest where an argument's own expression launches. It has no destructor, so
/// that the program's own destructors can launch.
struct PushedLaunches {
  std::array<cudaLaunchConfig_t, 64> configs;
  size_t depth = 0;
};
thread_local PushedLaunches pushedLaunches;

void submitLaunch(Call& call, const void* function, const cudaLaunchConfig_t& config, void** arguments) {
  require(config.numAttrs == 0 || config.attrs != nullptr);
  Streams& streams = call.context.streams;
  Stream& stream = streams.resolve(call, config.stream);
  const std::span<const cudaLaunchAttribute> attributes(config.attrs, config.numAttrs);
  const std::shared_ptr<Invocation> launch = call.context.part<LaunchList>().prepare(
      call, {const_cast<void*>(function), config.gridDim, config.blockDim, 0, arguments}, config.dynamicSmemBytes,
      attributes);
  if (!launch->listed->record.error.empty() && !stream.capture)
    call.context.part<LaunchKeeper>().keepRefused(call, stream, launch);
  if (!launch->listed->record.error.empty() && stream.capture) stream.capture->invalidate();
  requireAccepted(call, *launch->listed);
  // It counts now, although a fault or the budget may keep it from running. A graph's counts whenever it runs.
  launch->isCounted = !stream.capture;
  const std::optional<int> number = launch->listed->number;
  streams.submit(call, stream, workOf(call.context, launch));
  if (number && launch->isCounted) call.context.record.countLaunch(*number);
  for (const cudaLaunchAttribute& attribute : attributes) {
    if (attribute.id == cudaLaunchAttributeProgrammaticEvent)
      recordEvent(call, attribute.val.programmaticEvent.event, stream);
    if (attribute.id == cudaLaunchAttributeLaunchCompletionEvent)
      recordEvent(call, attribute.val.launchCompletionEvent.event, stream);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): nvcc's stubs call these names
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  auto& [configs, depth] = pushedLaunches;
  // An argument that throws leaves its launch here, so the oldest are written over.
  configs[depth++ % configs.size()] = {grid, block, shared, stream};
  return 0;
}

extern "C" cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void* stream) {
  auto& [configs, depth] = pushedLaunches;
  if (depth == 0)
    return enter({"a call of a kernel", Step::Kind::Launch}, [](Call& call) {
      call.refuse(
          cudaErrorMissingConfiguration,
          Finding{.kind = FindingKind::Refused,
                  .message = "A kernel is called like a host function, through a pointer. Put <<<grid, block>>> "
                             "before its arguments."});
    });
  const cudaLaunchConfig_t& config = configs[--depth % configs.size()];
  *grid = config.gridDim;
  *block = config.blockDim;
  *shared = config.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = config.stream;
  return cudaSuccess;
}

extern "C" cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* hostFunction) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(hostFunction));
  return cudaSuccess;
}

extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                                          cudaStream_t stream) {
  return enter({"cudaLaunchKernel", Step::Kind::Launch},
               [&](Call& call) { submitLaunch(call, kernel, {grid, block, shared, stream}, arguments); });
}
LAUNCHLAB_PTSZ(__cudaLaunchKernel)
// NOLINTEND(readability-identifier-naming)

extern "C" cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args, size_t sharedMem,
                                        cudaStream_t stream) {
  return enter({__func__, Step::Kind::Launch},
               [&](Call& call) { submitLaunch(call, func, {gridDim, blockDim, sharedMem, stream}, args); });
}
LAUNCHLAB_PTSZ(cudaLaunchKernel)

extern "C" cudaError_t cudaLaunchCooperativeKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                                                   size_t sharedMem, cudaStream_t stream) {
  return enter({__func__, Step::Kind::Launch}, [&](Call& call) {
    cudaLaunchAttribute together{.id = cudaLaunchAttributeCooperative};
    together.val.cooperative = 1;
    submitLaunch(call, func, {gridDim, blockDim, sharedMem, stream, &together, 1}, args);
  });
}
LAUNCHLAB_PTSZ(cudaLaunchCooperativeKernel)

extern "C" cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* func, void** args) {
  return enter({__func__, Step::Kind::Launch}, [&](Call& call) {
    require(config != nullptr);
    submitLaunch(call, func, *config, args);
  });
}
LAUNCHLAB_PTSZ(cudaLaunchKernelExC)

}  // namespace launchlab::runtime
