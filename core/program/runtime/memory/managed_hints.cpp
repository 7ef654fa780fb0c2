#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/units.h"
#include "core/program/runtime/context.h"

// Managed memory lies in one place here, so hints move nothing. They are checked, and remembered for each allocation.

namespace launchlab::runtime {
namespace {

struct Hints {
  bool isReadMostly = false;
  cudaMemLocation preferred{};
  cudaMemLocation prefetched{};
  bool isAccessedByDevice = false;
  bool isAccessedByHost = false;
};

struct ManagedHints : Part {
  explicit ManagedHints(Context& context) : memory(context.memory) {}

  Hints& of(const Allocation& allocation) {
    if (!byAddress.contains(allocation.address) && std::has_single_bit(byAddress.size()))
      std::erase_if(byAddress, [&](const auto& entry) { return memory.find(entry.first) == nullptr; });
    return byAddress[allocation.address];
  }

  Allocations& memory;
  std::map<uint64_t, Hints> byAddress;
};

Hints& hintsFor(Call& call, const void* pointer, uint64_t bytes) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  const Allocation* allocation = call.context.memory.find(address);
  call.step.bytes = bytes;
  if (allocation == nullptr || allocation->kind != MemoryKind::Managed)
    call.refuse(cudaErrorInvalidValue, {.kind = FindingKind::CopyPointer,
                                        .message = fmt::format("{} is given memory that is not managed.", call.name()),
                                        .fixes = {{"Allocate it as managed memory", "cudaMallocManaged(&x, bytes);"}}});
  call.step.buffer = allocation->name;
  // CUDA rounds the range out to whole pages.
  if (const uint64_t room = allocation->bytes - (address - allocation->address);
      bytes > roundUp(address + room, hostPageBytes()) - address)
    call.refuse(cudaErrorInvalidValue,
                {.kind = FindingKind::CopySize,
                 .message = fmt::format("{} is given {} of '{}', which holds {} from there.", call.name(),
                                        counted(bytes, "byte"), allocation->name, withCommas(room)),
                 .value = bytes,
                 .limit = room,
                 .fixes = {{"Give the size that was allocated"}},
                 .buffer = allocation->name});
  return call.context.part<ManagedHints>().of(*allocation);
}

/// Although it moves nothing, it orders its stream and the legacy one as any work does.
void takeTurn(Call& call, Stream& stream) {
  if (!stream.capture) call.context.streams.mark(call, stream);
}

cudaMemLocation checkedLocation(cudaMemLocation location) {
  require(location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent);
  require(location.type != cudaMemLocationTypeDevice || location.id == 0, cudaErrorInvalidDevice);
  return location;
}

int deviceNumberOf(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeInvalid) return cudaInvalidDeviceId;
  return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}

void takeAdvice(Hints& hints, cudaMemoryAdvise advice, cudaMemLocation location) {
  switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly: hints.isReadMostly = advice == cudaMemAdviseSetReadMostly; return;
    case cudaMemAdviseSetPreferredLocation: hints.preferred = checkedLocation(location); return;
    case cudaMemAdviseUnsetPreferredLocation: hints.preferred = {}; return;
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy:
      (checkedLocation(location).type == cudaMemLocationTypeDevice ? hints.isAccessedByDevice
                                                                   : hints.isAccessedByHost) =
          advice == cudaMemAdviseSetAccessedBy;
      return;
  }
  throw Refusal{cudaErrorInvalidValue};
}

void tellHint(const Hints& hints, cudaMemRangeAttribute attribute, void* data, size_t bytes) {
  require(data != nullptr && bytes != 0 && bytes % sizeof(int) == 0);
  std::vector<int> answer;
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly: answer = {hints.isReadMostly ? 1 : 0}; break;
    case cudaMemRangeAttributePreferredLocation: answer = {deviceNumberOf(hints.preferred)}; break;
    case cudaMemRangeAttributeLastPrefetchLocation: answer = {deviceNumberOf(hints.prefetched)}; break;
    case cudaMemRangeAttributePreferredLocationType: answer = {hints.preferred.type}; break;
    case cudaMemRangeAttributePreferredLocationId: answer = {hints.preferred.id}; break;
    case cudaMemRangeAttributeLastPrefetchLocationType: answer = {hints.prefetched.type}; break;
    case cudaMemRangeAttributeLastPrefetchLocationId: answer = {hints.prefetched.id}; break;
    case cudaMemRangeAttributeAccessedBy:
      if (hints.isAccessedByDevice) answer.push_back(0);
      if (hints.isAccessedByHost) answer.push_back(cudaCpuDeviceId);
      answer.resize(bytes / sizeof(int), cudaInvalidDeviceId);
      break;
  }
  require(answer.size() * sizeof(int) == bytes);
  std::memcpy(data, answer.data(), bytes);
}

}  // namespace

extern "C" {

cudaError_t cudaMemPrefetchAsync(const void* devPtr, size_t count, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    Stream& own = call.context.streams.resolve(call, stream);
    require(flags == 0 && count != 0);
    hintsFor(call, devPtr, count).prefetched = checkedLocation(location);
    takeTurn(call, own);
  });
}

cudaError_t cudaMemAdvise(const void* devPtr, size_t count, cudaMemoryAdvise advice, cudaMemLocation location) {
  return enter({__func__, Step::Kind::Other},
               [&](Call& call) { takeAdvice(hintsFor(call, devPtr, count), advice, location); });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* devPtr, size_t length, unsigned flags) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    Stream& own = call.context.streams.resolve(call, stream);
    const bool isLegacy = own.number == 0;
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || (flags == cudaMemAttachSingle && !isLegacy));
    hintsFor(call, devPtr, length);
    takeTurn(call, own);
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t dataSize, cudaMemRangeAttribute attribute, const void* devPtr,
                                     size_t count) {
  return enter({__func__}, [&](Call& call) { tellHint(hintsFor(call, devPtr, count), attribute, data, dataSize); });
}

cudaError_t cudaMemRangeGetAttributes(void** data, size_t* dataSizes, cudaMemRangeAttribute* attributes,
                                      size_t numAttributes, const void* devPtr, size_t count) {
  return enter({__func__}, [&](Call& call) {
    require(data != nullptr && dataSizes != nullptr && attributes != nullptr);
    const Hints& hints = hintsFor(call, devPtr, count);
    for (size_t i = 0; i < numAttributes; ++i) tellHint(hints, attributes[i], data[i], dataSizes[i]);
  });
}

}  // extern "C"

LAUNCHLAB_PTSZ(cudaMemPrefetchAsync)
LAUNCHLAB_PTSZ(cudaStreamAttachMemAsync)

}  // namespace launchlab::runtime
