#include <utility>

#include "core/program/runtime/context.h"
#include "core/program/runtime/mistakes/refusals.h"
#include "core/program/runtime/streams/scheduler.h"
#include "core/program/runtime/thread_state.h"

namespace launchlab::runtime {
namespace {

constexpr size_t largestStack = 512 << 10;
constexpr size_t fewestPendingLaunches = 32;

/// It is no Call, since answering with an error is no failure of its own.
cudaError_t tellLastError(bool clears) {
  Context* context = Context::ifStarted();
  if (context == nullptr) return cudaSuccess;
  const Locked locked(*context);
  const cudaError_t error = thisThread.lastError;
  if (error != cudaSuccess) context->part<Refusals>().noteSeen();
  if (clears) thisThread.lastError = cudaSuccess;
  return error;
}

size_t& limitOf(Context& context, cudaLimit limit) {
  require(limit <= cudaLimitPersistingL2CacheSize);
  require(context.limits.contains(limit), cudaErrorUnsupportedLimit);
  return context.limits[limit];
}

size_t resizeHeap(Call& call, size_t bytes) {
  if (call.context.heapIsInUse)
    call.refuse(
        cudaErrorInvalidValue,
        Finding{.kind = FindingKind::Refused,
                .message = "The device heap's size cannot be set once a kernel that uses malloc, new or free has run.",
                .fixes = {{"Move this call before the first such launch"}}});
  return call.context.gpu.heap().limit = sim::heapLimitFor(bytes);
}

void setLimit(Call& call, cudaLimit limit, size_t value) {
  Context& context = call.context;
  size_t& held = limitOf(context, limit);
  if (limit == cudaLimitStackSize) {
    require(value <= largestStack);
    value = roundUp(value, 16);
    const uint64_t threads = context.device.sms * context.device.limits.threadsPerSm;
    require(context.device.memoryBytes == 0 || value * threads <= context.memory.bytesFree(),
            cudaErrorMemoryAllocation);
  }
  if (limit == cudaLimitMaxL2FetchGranularity) require(value <= 128);
  if (limit == cudaLimitPersistingL2CacheSize) value = std::min<size_t>(value, context.device.l2Bytes);
  if (limit == cudaLimitDevRuntimePendingLaunchCount) value = std::max(value, fewestPendingLaunches);
  // Kernels that were launched earlier keep the old limit.
  context.streams.waitForAll(call);
  if (limit == cudaLimitMallocHeapSize) value = resizeHeap(call, value);
  context.setStackLimit = context.setStackLimit || limit == cudaLimitStackSize;
  held = value;
}

}  // namespace

extern "C" {

cudaError_t cudaGetLastError() { return tellLastError(true); }

cudaError_t cudaPeekAtLastError() { return tellLastError(false); }

cudaError_t cudaDeviceSynchronize() {
  return enter({__func__, Step::Kind::Wait}, [](Call& call) { call.context.streams.waitForAll(call); });
}

cudaError_t cudaDeviceReset() {
  return enter({.name = __func__, .kind = Step::Kind::Other, .survivesFault = true}, [](Call& call) {
    call.context.streams.scheduler().runAll();
    call.context.reset();
    thisThread.lastError = cudaSuccess;
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) { setLimit(call, limit, value); });
}

cudaError_t cudaDeviceGetLimit(size_t* pValue, cudaLimit limit) {
  return enter({__func__}, [&](Call& call) {
    require(pValue != nullptr);
    *pValue = limitOf(call.context, limit);
  });
}

}  // extern "C"

}  // namespace launchlab::runtime
