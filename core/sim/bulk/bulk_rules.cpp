#include "core/sim/bulk/bulk_rules.h"

#include <fmt/core.h>

#include <cstring>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/sim/place.h"

namespace launchlab::sim {
namespace {

constexpr uint32_t tensorTileAlignment = 128;
constexpr uint32_t tensorMapAlignment = 64;
constexpr const char* misalignedFault = "CUDA_ERROR_MISALIGNED_ADDRESS";

/// `describe` adds to "The bulk copy by thread 0 of block 0 ".
template <class Describe>
void reportCopy(const BulkRequest& request, Problem problem, const char* fault, const Describe& describe) {
  const Warp& warp = request.warp;
  requireOrder(*warp.machine);
  if (fault != nullptr) warp.machine->fault = fault;
  const uint32_t site = request.instruction.site;
  warp.machine->reporter.report(problem, warp, request.lane, site, site, [&](Finding& finding) {
    finding.message =
        fmt::format("The bulk copy by {} ", threadName(warp, warp.block->number, warp.threadOf(request.lane)));
    describe(finding);
  });
}

void requireAligned(const BulkRequest& request, uint64_t address, uint32_t alignment, const char* what) {
  const Region* region = regionNear(request.warp, address);
  if (address % alignment == 0 || region == nullptr) return;
  reportCopy(request, Problem::Misaligned, misalignedFault, [&](Finding& finding) {
    const int64_t offset = offsetIn(*region, address);
    finding.buffer = region->name;
    finding.message += fmt::format("needs its {} at a multiple of {} bytes, but ", what, alignment);
    if (offset % alignment != 0) {
      finding.message += fmt::format("that is {} bytes into '{}'.", offset, region->name);
      finding.fixes = {
          {fmt::format("Make the offset, and so the size of a row or a stage, a multiple of {} bytes", alignment)}};
    } else {
      finding.message += fmt::format("'{}' starts {} past one.", region->name, counted(address % alignment, "byte"));
      finding.fixes = {{fmt::format("Declare '{}' with __align__({})", region->name, alignment)}};
    }
  });
}

/// Nobody knows how many bytes it should have brought, so its barrier could only hang.
[[noreturn]] void refuseCopy(const BulkRequest& request, const TensorMapFault& fault) {
  reportCopy(request, Problem::BadCopy, Aborted::fault, [&](Finding& finding) {
    finding.message += fault.why + ".";
    finding.fixes = {{fault.fix}};
  });
  throw Aborted{};
}

void requireGlobal(const BulkRequest& request) {
  const bool isLocal = address::isLocal(request.far);
  if (request.form.way == BulkForm::Way::Across || !(isLocal || address::isShared(request.far))) return;
  request.warp.machine->trespass.isIllegal = true;
  const bool isTensor = request.form.rank != 0;
  refuseCopy(request, {fmt::format("has its {} in {} memory, where the copy engine cannot reach it",
                                   isTensor ? "tensor map" : "global side", isLocal ? "local" : "shared"),
                       isTensor ? "Declare the parameter as const __grid_constant__ CUtensorMap, and make no copy of it"
                                : "Give it a pointer to global memory"});
}

std::optional<TensorMapFault> faultOfPixels(const BulkRequest& request, const TensorMap& map) {
  for (uint32_t axis = 1; axis + 1 < map.rank; ++axis) {
    const int32_t first = map.lower[axis - 1];
    const int64_t last = static_cast<int64_t>(map.sizes[axis]) + map.upper[axis - 1] - 1;
    if (request.stores() && (first < 0 || map.upper[axis - 1] > 0))
      return {{"stores through a map whose corners lie outside the image", "Give a store's map no padding"}};
    if (const int32_t at = request.corner.at[axis]; at < first || at > last)
      return {
          {fmt::format("starts at {} in dimension {}, where the map's corners allow {} to {}", at, axis, first, last),
           "Start at the lower corner plus the output's position times the stride"}};
  }
  return {};
}

std::optional<TensorMapFault> faultOfUse(const BulkRequest& request, const TensorMap& map) {
  const BulkForm& form = request.form;
  if (form.rank != map.rank)
    return {{fmt::format("gives {}, but its tensor map has {}", counted(form.rank, "coordinate"),
                         counted(map.rank, "dimension")),
             fmt::format("Use the .{}d form, or encode the map with a rank of {}", map.rank, form.rank)}};
  if (form.isIm2col != map.isIm2col)
    return {
        {form.isIm2col ? "is for im2col, but its tensor map is tiled" : "is tiled, but its tensor map is for im2col",
         form.isIm2col ? "Use cuTensorMapEncodeIm2col" : "Use cuTensorMapEncodeTiled"}};
  if (form.reduction != BulkReduction::None && !canReduce(form.reduction, map.element))
    return {{fmt::format("asks for .{}, which there is not for its map's {} elements", nameOf(form.reduction),
                         nameOf(map.element)),
             "Give the map another type, or use atomics"}};
  for (uint32_t axis = 0; axis < map.rank && request.stores(); ++axis)
    if (request.corner.at[axis] < 0)
      return {{fmt::format("stores a box at {} in dimension {}, but only a load may start before its tensor",
                           request.corner.at[axis], axis),
               "Start the box at 0 or later"}};
  return map.isIm2col ? faultOfPixels(request, map) : std::nullopt;
}

void checkFirstCoordinate(const BulkRequest& request, const TensorMap& map) {
  const int64_t bytes = int64_t{request.corner.at[0]} * map.unitBytes();
  if (bytes % TensorMap::pieceBytes == 0) return;
  reportCopy(request, Problem::Misaligned, Aborted::fault, [&](Finding& finding) {
    finding.message +=
        fmt::format("starts its box at element {} of a row. That is {} bytes in, and must be a multiple of 16.",
                    request.corner.at[0], bytes);
    finding.fixes = {{fmt::format("Give the innermost coordinate first, and make it a multiple of {}",
                                  TensorMap::pieceBytes / map.unitBytes())}};
  });
}

}  // namespace

void checkAddresses(const BulkRequest& request) {
  requireGlobal(request);
  const bool isTensor = request.form.rank != 0;
  if (request.form.way != BulkForm::Way::Prefetch)
    requireAligned(request, request.tile, isTensor ? tensorTileAlignment : TensorMap::pieceBytes,
                   request.stores() ? "source" : "destination");
  if (isTensor) return requireAligned(request, request.far, tensorMapAlignment, "tensor map");
  requireAligned(request, request.far, TensorMap::pieceBytes, request.stores() ? "destination" : "source");
  if (request.size % TensorMap::pieceBytes == 0) return;
  reportCopy(request, Problem::Misaligned, nullptr, [&](Finding& finding) {
    finding.value = request.size;
    finding.message += fmt::format("has a size of {}, which is no multiple of 16. A GPU leaves out the last {}.",
                                   counted(request.size, "byte"), request.size % TensorMap::pieceBytes);
    finding.fixes = {{"Give the size in bytes, and pad the arrays or copy the rest with ordinary loads and stores"}};
  });
}

TensorMap fetchTensorMap(const BulkRequest& request) {
  PackedTensorMap packed;
  const Place place(request.warp, request.lane, request.far,
                    {request.instruction.site, request.instruction.pc, sizeof packed, sizeof packed}, false,
                    Place::anywhere);
  if (!place) {
    requireOrder(*request.warp.machine);
    throw Aborted{};
  }
  place.noteRead();
  std::memcpy(packed.words.data(), place.data(), sizeof packed);
  if (place.region()->isIncomplete) throw Misled{};
  constexpr const char* encodeIt = "Fill it with cuTensorMapEncodeTiled, and check what that returns";
  if ((!place.isDefined() && place.region()->stateAt(place.offset()) != defined) ||
      packed.words == PackedTensorMap().words)
    refuseCopy(request, {"uses a tensor map that was never encoded", encodeIt});
  const TensorMap map = TensorMap::of(packed);
  if (const auto fault = faultOf(map))
    refuseCopy(request,
               {"uses a tensor map that was never encoded, or has been changed wrongly: " + fault->why, encodeIt});
  if (const auto fault = faultOfUse(request, map)) refuseCopy(request, *fault);
  if (map.isIm2col && map.interleave != 0)
    throw UnsupportedError(
        fmt::format("On {}: the simulator does not support im2col through an interleaved tensor map.",
                    lineOf(request.warp, request.instruction.site)));
  checkFirstCoordinate(request, map);
  return map;
}

bool checkInAllocation(const BulkRequest& request, const TensorMap& map, const BulkRow& row) {
  Machine& machine = *request.warp.machine;
  const Region* region = machine.memory.near(map.address);
  if (region == nullptr || !region->holds(map.address, 1) || region->holds(row.address, row.bytes)) return true;
  const uint64_t start = map.address - region->address;
  const uint64_t first = std::max(row.address - region->address, region->bytes);
  machine.trespass.inGlobal =
      std::max(machine.trespass.inGlobal, row.address + row.bytes - region->address - region->bytes);
  reportCopy(request, Problem::OutOfBounds, nullptr, [&](Finding& finding) {
    const uint32_t width = bytesOf(map.element);
    finding.buffer = region->name;
    finding.index = static_cast<int64_t>(first / width);
    finding.limit = region->bytes / width;
    finding.message +=
        fmt::format("{} {}, past its end. The tensor map describes {}, but '{}' has only {}{}.",
                    request.stores() ? "writes" : "reads",
                    elementName(region->name, static_cast<int64_t>(first), width), counted(map.tensorBytes(), "byte"),
                    region->name, withCommas(region->bytes - start), start != 0 ? " from the tensor's start" : "");
    finding.fixes = {{"Give the map the tensor's own type and sizes, the innermost first, and its strides in bytes"}};
  });
  return false;
}

}  // namespace launchlab::sim
