#include "core/program/runtime/mistakes/transfer_checks.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/runtime/kernels/kernels.h"
#include "core/program/runtime/mistakes/heap_blocks.h"
#include "core/program/runtime/mistakes/pointer_findings.h"
#include "core/program/runtime/mistakes/size_rules.h"
#include "core/program/runtime/mistakes/suspicions.h"

namespace launchlab::runtime {
namespace {
using Transfer = AllocationHistory::Transfer;

/// Which of a function's arguments is which. Past the end where it has none.
struct Positions {
  static constexpr size_t none = 99;
  size_t to = none;
  size_t from = none;
  size_t size = none;
  size_t direction = none;
  size_t value = none;
};

Positions positionsFor(std::string_view function) {
  if (function.ends_with("Async")) function.remove_suffix(std::string_view("Async").size());
  if (function == "cudaMemcpy") return {0, 1, 2, 3};
  if (function == "cudaMemcpyToSymbol" || function == "cudaMemcpyFromSymbol") return {0, 1, 2, 4};
  if (function == "cudaMemcpy2D") return {0, 2, 4, 6};
  if (function == "cudaMemset") return {.to = 0, .size = 2, .value = 1};
  if (function == "cudaMemset2D") return {.to = 0, .size = 3, .value = 2};
  return {};
}

/// One end of a transfer.
struct End {
  Pitched place;
  Allocation* allocation;
  const Argument& argument;
  bool isDestination;

  [[nodiscard]] const char* role() const { return isDestination ? "its destination" : "its source"; }
  [[nodiscard]] bool isDeviceOnly() const { return allocation != nullptr && !allocation->isHostVisible(); }
  [[nodiscard]] bool isHosts() const {
    return allocation != nullptr ? !isOnDevice(allocation)
                                 : !Allocations::isDeviceAddress(place.address) && isMapped(place.address, 1);
  }
};

void requireWideEnough(Call& call, const End& end, const Extent& extent) {
  const bool fills = call.step.kind == Step::Kind::Fill;
  const bool isOneRow = extent.rows == 1 && extent.slices == 1;
  if ((isOneRow && (fills || end.place.pitch == 0)) || end.place.pitch >= extent.width) return;
  call.refuse(fills || isOneRow ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue,
              {.kind = FindingKind::Pitch,
               .message = fmt::format("{} is given rows of {}, but the pitch of {} is only {}.", call.name(),
                                      counted(extent.width, "byte"), end.role(), withCommas(end.place.pitch)),
               .value = extent.width,
               .limit = end.place.pitch,
               .fixes = {{"Give the width and every pitch in bytes. A plain array's pitch is its width"}}});
}

void requireRoom(Call& call, const End& end, const Extent& extent) {
  const Allocation& allocation = *end.allocation;
  const uint64_t bytes = end.place.span(extent);
  if (allocation.holds(end.place.address, bytes)) return;
  const uint64_t offset = end.place.address - allocation.address;
  const uint64_t room = allocation.bytes - offset;
  Finding finding{
      .kind = FindingKind::CopySize,
      .message = fmt::format("{} {} {} {} '{}', which holds {}{}.", call.name(), end.isDestination ? "writes" : "reads",
                             counted(bytes, "byte"), end.isDestination ? "into" : "from", allocation.name,
                             withCommas(room), offset != 0 ? " after its first " + withCommas(offset) : ""),
      .value = bytes,
      .limit = room,
      .fixes = {{fmt::format("Take at most {}, or allocate {}", counted(room, "byte"),
                             withCommas(saturatingAdd(offset, bytes)))}},
      .buffer = allocation.name};
  if (const auto mistake = shortAllocation(allocation); mistake && bytes <= mistake->limit) {
    finding.message += " " + mistake->message;
    finding.fixes = mistake->fixes;
  } else if (extent.rows > 1) {
    finding.message += " The width and the pitch count bytes, and the height counts rows.";
  }
  call.refuse(cudaErrorInvalidValue, std::move(finding));
}

/// Returns the room where it is too little.
uint64_t checkHostRoom(Call& call, const End& end, const Extent& extent) {
  const uint64_t bytes = end.place.span(extent);
  const Pointee& pointee = end.argument.pointee;
  const std::optional<uint64_t> room = pointee.room ? pointee.room : heapBlockShorterThan(end.place.address, bytes);
  if (!room || *room >= bytes) return saturated;
  const bool isPointersOwn =
      pointee.room == sizeof(void*) && pointee.type.kind == HostType::Kind::Pointer && contains(end.argument.text, "&");
  Finding finding{
      .kind = FindingKind::HostOverrun,
      .message = fmt::format("{} {} {} {} {}, which {} {}. CUDA cannot tell, so that {} whatever lies beyond, or "
                             "kills the program.",
                             call.name(), end.isDestination ? "writes" : "reads", counted(bytes, "byte"),
                             end.isDestination ? "into" : "from",
                             end.argument.text.empty() ? "a host array" : fmt::format("'{}'", end.argument.text),
                             isPointersOwn  ? "is the pointer itself and holds"
                             : pointee.room ? "holds"
                                            : "holds at most",
                             withCommas(*room), end.isDestination ? "overwrites" : "copies"),
      .value = bytes,
      .limit = room,
      .fixes = {{isPointersOwn ? "Leave out the &"
                 : extent.rows > 1
                     ? "Give the host array's own pitch, which is the size of its rows in bytes"
                     : fmt::format("Make the host array hold {}, or copy less", counted(bytes, "byte"))}}};
  call.report(std::move(finding));
  return end.isDestination ? *room : saturated;
}

Finding wrongDirection(Call& call, cudaMemcpyKind stated, const End& to, const End& from) {
  const auto actual = static_cast<cudaMemcpyKind>((to.isHosts() ? 0 : 1) + (from.isHosts() ? 0 : 2));
  const Positions positions = positionsFor(call.name());
  const CallSource& source = sourceOf(call);
  const auto describe = [](const End& end) {
    return fmt::format("{}{} is on the {}", end.role(), end.argument.text.empty() ? "" : " '" + end.argument.text + "'",
                       end.isHosts() ? "host" : "device");
  };
  Finding finding{.kind = FindingKind::CopyPointer,
                  .message = fmt::format("{} says {}, but {} and {}.", call.name(), directionName(stated), describe(to),
                                         describe(from)),
                  .fixes = {source.withArguments(fmt::format("Say {}", directionName(actual)),
                                                 {{positions.direction, directionName(actual)}}, "")}};
  if (actual + stated == cudaMemcpyHostToDevice + cudaMemcpyDeviceToHost && to.isHosts() != from.isHosts()) {
    finding.message += " The destination comes first.";
    Fix swap{"Swap the pointers"};
    if (positions.from == 1)
      swap = source.withArguments(swap.label, {{0, from.argument.text}, {1, to.argument.text}}, "");
    // What nothing has used yet can hardly be meant as the source.
    const bool isMeantAsSource =
        from.allocation != nullptr ? from.allocation->history.wasUsed : !to.allocation->history.wasKernelsOutput;
    finding.fixes.insert(isMeantAsSource ? finding.fixes.end() : finding.fixes.begin(), std::move(swap));
  }
  return finding;
}

void checkDirection(Call& call, cudaMemcpyKind kind, const End& to, const End& from) {
  const bool saysToDevice = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool saysFromDevice = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  const bool isStated = kind != cudaMemcpyDefault;
  const auto isWronglyHosts = [](const End& end, bool saysDevice, const End& other) {
    return saysDevice && other.isDeviceOnly() && end.allocation == nullptr && end.isHosts();
  };
  // Kernels reach pinned memory too, so it passes for the device's.
  if (isWronglyHosts(to, saysToDevice, from) || isWronglyHosts(from, saysFromDevice, to))
    call.refuse(cudaErrorInvalidValue, wrongDirection(call, kind, to, from));
  for (const auto& [end, saysDevice] : {std::pair{&to, saysToDevice}, {&from, saysFromDevice}}) {
    const uint64_t address = end->place.address;
    if (end->allocation == nullptr && (saysDevice || address == 0 || Allocations::isDeviceAddress(address)))
      refuseStrayPointer(call, address, end->argument, end->role());
  }
  if (isStated && ((!saysToDevice && to.isDeviceOnly()) || (!saysFromDevice && from.isDeviceOnly()))) {
    Finding finding = wrongDirection(call, kind, to, from);
    finding.severity = Severity::Warning;
    finding.message += " CUDA does not promise that this works.";
    call.report(std::move(finding));
  }
}

void describeStep(Step& step, const Extent& extent, const Allocation* allocation) {
  step.bytes = extent.bytes();
  if (allocation != nullptr) step.buffer = allocation->name;
}

}  // namespace

CheckedCopy checkCopy(Call& call, const Copy& copy) {
  if (copy.extent.bytes() == 0) return {};
  require(copy.kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  const Positions positions = positionsFor(call.name());
  const CallSource& source = sourceOf(call);
  const End to{copy.to, call.context.memory.find(copy.to.address), source[positions.to], true};
  const End from{copy.from, call.context.memory.find(copy.from.address), source[positions.from], false};
  const bool uploads = isOnDevice(to.allocation);
  const End& deviceEnd = uploads || from.allocation == nullptr ? to : from;
  describeStep(call.step, copy.extent, deviceEnd.allocation);
  if (call.step.kind == Step::Kind::Copy && uploads != isOnDevice(from.allocation))
    call.step.kind = uploads ? Step::Kind::Upload : Step::Kind::Download;

  for (const End* end : {&to, &from}) requireWideEnough(call, *end, copy.extent);
  checkDirection(call, copy.kind, to, from);
  for (const End* end : {&to, &from})
    if (end->allocation != nullptr) requireRoom(call, *end, copy.extent);
  CheckedCopy checked{to.allocation, from.allocation};
  for (const End* end : {&to, &from}) {
    if (end->allocation == nullptr)
      checked.hostRoom = std::min(checked.hostRoom, checkHostRoom(call, *end, copy.extent));
    if (!isOnDevice(end->allocation)) continue;
    checkPitch(call, *end->allocation, end->place, copy.extent);
    const End& other = end == &to ? from : to;
    if (!isOnDevice(other.allocation)) checkElementTypes(call, end->argument, other.argument);
    if (!isOnDevice(other.allocation) || end == &to)
      checkShortTransfer(call, {end == &to ? Transfer::Upload : Transfer::Download, *end->allocation, end->place,
                                copy.extent, positions.size, end->argument.pointee.type, &other.argument.pointee});
  }
  return checked;
}

Allocation* checkFill(Call& call, const Fill& fill) {
  if (fill.extent.bytes() == 0) {
    checkEmptyFill(call, fill, positionsFor(call.name()).value);
    return nullptr;
  }
  const Positions positions = positionsFor(call.name());
  const End to{fill.to, call.context.memory.find(fill.to.address), sourceOf(call)[positions.to], true};
  describeStep(call.step, fill.extent, to.allocation);
  if (to.allocation == nullptr) refuseStrayPointer(call, fill.to.address, to.argument, "");
  requireWideEnough(call, to, fill.extent);
  requireRoom(call, to, fill.extent);
  checkPitch(call, *to.allocation, fill.to, fill.extent);
  checkShortTransfer(
      call, {Transfer::Filling, *to.allocation, fill.to, fill.extent, positions.size, to.argument.pointee.type});
  if (positions.value != Positions::none) checkFillValue(call, *to.allocation, fill, positions.value);
  return to.allocation;
}

void checkDownload(Context& context, const Site& site, const Copy& copy) {
  context.part<Suspicions>().resultsWereFetched();
  noteDownload(context, copy.from.address, copy.from.span(copy.extent));
  const Allocation* allocation = context.memory.find(copy.from.address);
  if (allocation == nullptr) return;
  const sim::Region& region = *context.gpu.memory().near(copy.from.address);
  if (region.undefinedBytes == 0 || region.isIncomplete || copy.extent.slices != 1) return;
  // Gaps at the end show a grid that is too short. Others are mostly padding, or borders that nobody reads.
  const uint64_t lastRow = copy.from.address - region.address + ((copy.extent.rows - 1) * copy.from.pitch);
  uint64_t unwritten = 0;
  if (region.undefinedBytes == region.bytes && region.stateAt(lastRow) == sim::neverWritten &&
      region.suspectPieces.empty())
    unwritten = copy.extent.width;
  while (unwritten < copy.extent.width &&
         region.stateAt(lastRow + copy.extent.width - unwritten - 1) == sim::neverWritten)
    ++unwritten;
  if (unwritten == 0 || context.record.hasError()) return;
  const bool isAll = unwritten == copy.extent.width && copy.extent.rows == 1;
  const bool isOutput = allocation->history.wasKernelsOutput;
  Finding finding = site.cite(
      {.kind = FindingKind::UninitializedRead,
       .severity = Severity::Warning,
       .message = isAll ? fmt::format("This copies {} of '{}' to the host, but nothing has written any of them.",
                                      counted(unwritten, "byte"), allocation->name)
                        : fmt::format("This copies {} of '{}' to the host, but nothing has written the last {}.",
                                      counted(copy.extent.bytes(), "byte"), allocation->name, withCommas(unwritten)),
       .value = unwritten,
       .fixes = {{isOutput ? "Check that the kernel's grid and bounds cover all of it"
                           : "Check that this is the buffer that the kernel writes"}},
       .buffer = allocation->name});
  if (isAll && isOutput)
    context.part<Suspicions>().warn(finding);
  else
    context.part<Suspicions>().keepForFailure(std::move(finding));
}

}  // namespace launchlab::runtime
