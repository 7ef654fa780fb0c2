#include "core/sim/device/launch_calls.h"

#include <fmt/core.h>

#include "core/sim/device/device_state.h"
#include "core/sim/device/family.h"

namespace launchlab::sim::launch_calls {
namespace {

using Kind = DeviceHeap::Kind;

constexpr uint64_t bufferAlignment = 64;
constexpr uint32_t deviceToDevice = 3, inferredDirection = 4;

/// From three arguments: the grid, the block and the shared memory.
LaunchConfig configAt(const Caller& caller, size_t first) {
  LaunchConfig config{.shared = caller.argument<uint32_t>(first + 2)};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    config.grid[axis] = caller.argument<uint32_t>(first, 4 * axis);
    config.block[axis] = caller.argument<uint32_t>(first + 1, 4 * axis);
  }
  return config;
}

uint64_t parameterBytesOf(const Code& kernel) {
  return kernel.kernelParameters.empty() ? 0
                                         : kernel.kernelParameters.back().offset + kernel.kernelParameters.back().bytes;
}

uint64_t makeBuffer(const Caller& caller, uint64_t bytes) {
  if (bytes > LoadedModule::parameterRoom) return 0;
  return caller.machine().device->heap.allocate(bytes, bufferAlignment, caller.place(), Kind::OfTheRuntime)->address;
}

/// Nothing unless it points into one of this thread's arrays, which a number is most unlikely to do.
std::optional<Kind> privateKindOf(const Caller& caller, uint64_t word) {
  if (address::isShared(word) && address::namesSharedArray(word)) {
    const Region* array = regionNear(caller.warp(), word);
    if (array != nullptr && array->holds(word, 0)) return Kind::ParentsShared;
  }
  const std::vector<Frame>& frames = caller.warp().stacks[caller.lane()].frames;
  const uint64_t depth = address::frameDepth(word);
  if (address::isLocal(word) && depth < frames.size() &&
      word - address::ofFrame(depth, false) <= frames[depth].function->localBytes)
    return Kind::ParentsLocal;
  return std::nullopt;
}

/// The child would take such a pointer for one to its own memory. It gets one that is reported when it is used.
void replacePrivatePointers(const Caller& caller, std::string& parameters) {
  for (size_t at = 0; at + sizeof(uint64_t) <= parameters.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &parameters[at], sizeof word);
    if (const std::optional<Kind> kind = privateKindOf(caller, word))
      std::memcpy(&parameters[at], &caller.machine().device->heap.allocate(0, 1, caller.place(), *kind)->address,
                  sizeof word);
  }
}

std::vector<std::string> takeParameters(const Caller& caller, const Code& kernel, uint64_t buffer) {
  DeviceHeap& heap = caller.machine().device->heap;
  const DeviceHeap::Block* block = heap.near(buffer);
  const bool isBuffer =
      block != nullptr && block->address == buffer && block->kind == Kind::OfTheRuntime && block->freedAt == nullptr;
  std::string all = isBuffer ? std::string(block->data(), block->bytes) : std::string();
  if (isBuffer) heap.release(*block, caller.place());
  if (all.size() < parameterBytesOf(kernel))
    throw Refusal{.why = fmt::format("Each launch needs a buffer of its own from cudaGetParameterBuffer, of {} bytes.",
                                     parameterBytesOf(kernel))};
  replacePrivatePointers(caller, all);
  std::vector<std::string> parameters;
  parameters.reserve(kernel.kernelParameters.size());
  for (const auto& [offset, bytes] : kernel.kernelParameters) parameters.push_back(all.substr(offset, bytes));
  return parameters;
}

uint64_t launchGrid(const Caller& caller, uint64_t function, const LaunchConfig& config, uint64_t buffer,
                    uint64_t stream) {
  Family& family = *caller.machine().family;
  Grid child;
  child.code = &family.kernelAt(function, caller);
  child.config = config;
  child.parameters = takeParameters(caller, *child.code, buffer);
  DeviceRuntime::Fit fit = family.runtime().fit(*child.code, config);
  // A grid of no blocks usually has nothing to do.
  if (!fit.refusal.empty())
    throw Refusal{Refusal::invalidConfiguration, std::move(fit.refusal), volume(config.grid) == 0};
  child.blocksResident = fit.blocksResident;
  family.launch(caller, std::move(child), stream);
  return 0;
}

uint64_t queue(const Caller& caller, Transfer transfer, uint64_t stream) {
  const auto isPrivate = [](uint64_t pointer) { return address::isShared(pointer) || address::isLocal(pointer); };
  if (volume(transfer.extent) == 0) return 0;
  if (isPrivate(transfer.to.address) || (transfer.from && isPrivate(transfer.from->address)))
    throw Refusal{.why = "It cannot reach shared or local memory. Use memcpy or memset, or a loop."};
  if (transfer.extent[0] > std::min(transfer.to.pitch, transfer.from ? transfer.from->pitch : saturated))
    throw Refusal{transfer.from ? Refusal::invalidPitch : Refusal::invalidValue, "Its rows are wider than its pitch."};
  transfer.site = caller.site();
  transfer.origin = caller.machine().reporter.locate(Problem::OutOfBounds, caller.warp(), caller.lane(), transfer.site,
                                                     transfer.site);
  Grid child;
  child.bytes = volume(transfer.extent);
  child.transfer = std::make_unique<Transfer>(std::move(transfer));
  caller.machine().family->launch(caller, std::move(child), stream);
  return 0;
}

void requireDirection(uint32_t kind) {
  if (kind != deviceToDevice && kind != inferredDirection)
    throw Refusal{Refusal::invalidDirection, "A kernel can copy only with cudaMemcpyDeviceToDevice."};
}

}  // namespace

uint64_t getParameterBuffer(const Caller& caller) { return makeBuffer(caller, caller.argument(1)); }

uint64_t launchDevice(const Caller& caller) {
  return launchGrid(caller, caller.argument(0), configAt(caller, 2), caller.argument(1), caller.argument(5));
}

uint64_t configure(const Caller& caller) {
  Family& family = *caller.machine().family;
  const uint64_t function = caller.argument(0);
  const uint64_t buffer = makeBuffer(caller, parameterBytesOf(family.kernelAt(function, caller)));
  family.running().configured[buffer] = {function, configAt(caller, 1)};
  return buffer;
}

uint64_t launchConfigured(const Caller& caller) {
  const auto configured = caller.machine().family->running().configured.extract(caller.argument(0));
  if (configured.empty()) throw Refusal{.why = "Each launch needs a buffer of its own from cudaGetParameterBufferV2."};
  return launchGrid(caller, configured.mapped().first, configured.mapped().second, configured.key(),
                    caller.argument(1));
}

uint64_t copy(const Caller& caller) {
  requireDirection(caller.argument<uint32_t>(3));
  const uint64_t bytes = caller.argument(2);
  return queue(caller,
               {.to = {caller.argument(0), bytes}, .from = {{caller.argument(1), bytes}}, .extent = {bytes, 1, 1}},
               caller.argument(4));
}

uint64_t copy2d(const Caller& caller) {
  requireDirection(caller.argument<uint32_t>(6));
  return queue(caller,
               {.to = {caller.argument(0), caller.argument(1)},
                .from = {{caller.argument(2), caller.argument(3)}},
                .extent = {caller.argument(4), caller.argument(5), 1}},
               caller.argument(7));
}

uint64_t copy3d(const Caller& caller) {
  // cudaMemcpy3DParms has eight words for each side: an array, a position and a pitched pointer.
  const auto word = [&, start = caller.argument(0)](uint64_t index) {
    return caller.read<uint64_t>(start + (8 * index));
  };
  const auto side = [&](uint64_t first) {
    if (word(first) != 0) throw Refusal{.why = "A kernel cannot copy a cudaArray."};
    const uint64_t pitch = word(first + 5);
    const uint64_t slicePitch = pitch * word(first + 7);
    return Transfer::Side{
        word(first + 4) + word(first + 1) + (word(first + 2) * pitch) + (word(first + 3) * slicePitch), pitch,
        slicePitch};
  };
  requireDirection(static_cast<uint32_t>(word(19)));
  return queue(caller, {.to = side(8), .from = side(0), .extent = {word(16), word(17), word(18)}}, caller.argument(1));
}

uint64_t fill(const Caller& caller) {
  const uint64_t bytes = caller.argument(2);
  return queue(caller, {.to = {caller.argument(0), bytes}, .value = caller.argument<char>(1), .extent = {bytes, 1, 1}},
               caller.argument(3));
}

uint64_t fill2d(const Caller& caller) {
  return queue(caller,
               {.to = {caller.argument(0), caller.argument(1)},
                .value = caller.argument<char>(2),
                .extent = {caller.argument(3), caller.argument(4), 1}},
               caller.argument(5));
}

uint64_t fill3d(const Caller& caller) {
  const uint64_t pitch = caller.argument(0, 8);
  return queue(caller,
               {.to = {caller.argument(0), pitch, pitch * caller.argument(0, 24)},
                .value = caller.argument<char>(1),
                .extent = {caller.argument(2), caller.argument(2, 8), caller.argument(2, 16)}},
               caller.argument(3));
}

}  // namespace launchlab::sim::launch_calls
