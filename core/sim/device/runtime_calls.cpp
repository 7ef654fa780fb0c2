#include "core/sim/device/runtime_calls.h"

#include "core/sim/device/device_state.h"
#include "core/sim/device/family.h"
#include "core/sim/device/heap_checks.h"
#include "core/sim/device/launch_calls.h"

namespace launchlab::sim {
namespace {

constexpr uint32_t nonBlockingFlag = 1, disableTimingFlag = 2;
/// What a GPU's kernels are told, whatever the host's runtime is.
constexpr uint32_t deviceRuntimeVersion = 6000;

ChildStreams& streamsOf(const Caller& caller) { return caller.machine().family->running().streams; }
DeviceRuntime& runtimeOf(const Caller& caller) { return caller.machine().family->runtime(); }

/// Through the pointer that is the call's first argument.
template <class T>
uint64_t give(const Caller& caller, T value) {
  caller.write(caller.argument(0), value);
  return 0;
}

template <uint32_t Value>
uint64_t giveConstant(const Caller& caller) {
  return give(caller, Value);
}

uint64_t plainMalloc(const Caller& caller) { return allocateOnHeap(caller, caller.argument(0)); }

uint64_t alignedMalloc(const Caller& caller) {
  const uint64_t alignment = caller.argument(1);
  return std::has_single_bit(alignment) ? allocateOnHeap(caller, caller.argument(0), alignment) : 0;
}

uint64_t runtimeMalloc(const Caller& caller) {
  const uint64_t bytes = caller.argument(1);
  if (bytes == 0) throw Refusal{.why = "It is asked for no bytes.", .isHarmless = true};
  const uint64_t pointer = allocateOnHeap(caller, bytes);
  if (pointer == 0) throw Refusal{Refusal::outOfMemory};
  return give(caller, pointer);
}

uint64_t anyFree(const Caller& caller) {
  freeOnHeap(caller, caller.argument(0));
  return 0;
}

template <bool Clears>
uint64_t tellLastError(const Caller& caller) {
  return caller.machine().family->lastError(caller, Clears);
}

template <bool IsName>
uint64_t tellErrorText(const Caller& caller) {
  const std::string text = runtimeOf(caller).errorText(caller.argument<int32_t>(0), IsName);
  uint64_t& address = caller.machine().family->running().texts[text];
  if (address != 0) return address;
  const DeviceHeap::Block& block =
      *caller.machine().device->heap.allocate(text.size() + 1, 1, caller.place(), DeviceHeap::Kind::OfTheRuntime);
  std::memcpy(block.data(), text.c_str(), block.bytes);
  block.slab->region->mark(block.offset, block.bytes, defined);
  return address = block.address;
}

uint64_t createStream(const Caller& caller) {
  return give(caller, streamsOf(caller).createStream((caller.argument<uint32_t>(1) & nonBlockingFlag) == 0));
}

uint64_t createEvent(const Caller& caller) {
  if ((caller.argument<uint32_t>(1) & disableTimingFlag) == 0)
    throw Refusal{.why = "A kernel's events need the flag cudaEventDisableTiming."};
  return give(caller, streamsOf(caller).createEvent());
}

uint64_t destroyStream(const Caller& caller) {
  streamsOf(caller).requireStream(caller.argument(0));
  return 0;
}

uint64_t destroyEvent(const Caller& caller) {
  streamsOf(caller).requireEvent(caller.argument(0));
  return 0;
}

uint64_t recordEvent(const Caller& caller) {
  streamsOf(caller).record(caller.argument(0), caller.argument(1), caller.warp().block->number);
  return 0;
}

uint64_t waitForEvent(const Caller& caller) {
  streamsOf(caller).wait(caller.argument(0), caller.argument(1), caller.warp().block->number, tick(caller.machine()));
  return 0;
}

uint64_t tellAttribute(const Caller& caller) {
  const std::optional<int> value = runtimeOf(caller).attribute(caller.argument<int32_t>(1));
  if (!value) throw Refusal{};
  return give(caller, *value);
}

uint64_t tellLimit(const Caller& caller) {
  const std::optional<uint64_t> value = runtimeOf(caller).limit(caller.argument<int32_t>(1));
  if (!value) throw Refusal{Refusal::unsupportedLimit};
  return give(caller, *value);
}

uint64_t tellKernelAttributes(const Caller& caller) {
  const Code& kernel = caller.machine().family->kernelAt(caller.argument(1), caller);
  const auto words = std::bit_cast<std::array<uint64_t, 5>>(runtimeOf(caller).attributesOf(kernel));
  for (size_t i = 0; i < words.size(); ++i) caller.write(caller.argument(0) + (8 * i), words[i]);
  return 0;
}

uint64_t tellOccupancy(const Caller& caller) {
  const Code& kernel = caller.machine().family->kernelAt(caller.argument(1), caller);
  const LaunchConfig config{.block = {caller.argument<uint32_t>(2), 1, 1}, .shared = caller.argument(3)};
  return give(caller, static_cast<uint32_t>(runtimeOf(caller).fit(kernel, config).blocksPerSm));
}

enum class Needs : uint8_t { Heap, Runtime, Both, Queue };

struct RuntimeCall {
  /// As the user writes it.
  std::string_view name;
  uint64_t (*answer)(const Caller&);
  Needs needs = Needs::Runtime;
};

constexpr std::array runtimeCalls = std::to_array<RuntimeCall>({
    {"malloc", plainMalloc, Needs::Heap},
    {"free", anyFree, Needs::Heap},
    {"__cuda_syscall_aligned_malloc", alignedMalloc, Needs::Heap},
    {"cudaMalloc", runtimeMalloc, Needs::Both},
    {"cudaFree", anyFree, Needs::Both},
    {"cudaGetParameterBuffer", launch_calls::getParameterBuffer},
    {"cudaGetParameterBufferV2", launch_calls::configure},
    {"cudaLaunchDevice", launch_calls::launchDevice, Needs::Queue},
    {"cudaLaunchDeviceV2", launch_calls::launchConfigured, Needs::Queue},
    {"cudaMemcpyAsync", launch_calls::copy, Needs::Queue},
    {"cudaMemcpy2DAsync", launch_calls::copy2d, Needs::Queue},
    {"cudaMemcpy3DAsync", launch_calls::copy3d, Needs::Queue},
    {"cudaMemsetAsync", launch_calls::fill, Needs::Queue},
    {"cudaMemset2DAsync", launch_calls::fill2d, Needs::Queue},
    {"cudaMemset3DAsync", launch_calls::fill3d, Needs::Queue},
    {"cudaGetLastError", tellLastError<true>},
    {"cudaPeekAtLastError", tellLastError<false>},
    {"cudaGetErrorName", tellErrorText<true>},
    {"cudaGetErrorString", tellErrorText<false>},
    {"cudaStreamCreateWithFlags", createStream},
    {"cudaStreamDestroy", destroyStream},
    {"cudaStreamWaitEvent", waitForEvent},
    {"cudaEventCreateWithFlags", createEvent},
    {"cudaEventDestroy", destroyEvent},
    {"cudaEventRecord", recordEvent},
    {"cudaEventRecordWithFlags", recordEvent},
    {"cudaGetDevice", giveConstant<0>},
    {"cudaGetDeviceCount", giveConstant<1>},
    {"cudaDeviceGetCacheConfig", giveConstant<0>},
    {"cudaRuntimeGetVersion", giveConstant<deviceRuntimeVersion>},
    {"cudaDeviceGetAttribute", tellAttribute},
    {"cudaDeviceGetLimit", tellLimit},
    {"cudaFuncGetAttributes", tellKernelAttributes},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", tellOccupancy},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", tellOccupancy},
});

/// `offset` indexes `runtimeCalls`.
void callRuntime(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  requireOrder(*warp.machine);
  const RuntimeCall& call = runtimeCalls[instruction.offset];
  forEachLane(active, [&](unsigned lane) {
    const Caller caller(warp, instruction, lane);
    try {
      caller.answer(call.answer(caller));
    } catch (const Refusal& refusal) {
      warp.machine->family->noteRefusal(caller, call.name.starts_with("cudaLaunch") ? "This launch" : call.name,
                                        refusal);
      caller.answer(refusal.error);
    }
  });
}

}  // namespace

bool decodeRuntimeCall(Builder& builder, Code& code, std::string_view callee, size_t call) {
  constexpr std::string_view prefix = "__cudaCDP2";
  constexpr std::string_view suffix = "_ptsz";
  if (callee.ends_with(suffix)) callee.remove_suffix(suffix.size());
  const std::string name =
      callee.starts_with(prefix) ? "cuda" + std::string(callee.substr(prefix.size())) : std::string(callee);
  const auto* found = std::ranges::find(runtimeCalls, name, &RuntimeCall::name);
  if (found == runtimeCalls.end()) return false;
  code.usesHeap = code.usesHeap || found->needs == Needs::Heap || found->needs == Needs::Both;
  code.usesRuntime = code.usesRuntime || found->needs != Needs::Heap;
  code.queuesWork = code.queuesWork || found->needs == Needs::Queue;
  Instruction& instruction = builder.emit(callRuntime, call);
  instruction.offset = found - runtimeCalls.begin();
  instruction.effect = Effect::Orders;
  return true;
}

}  // namespace launchlab::sim
