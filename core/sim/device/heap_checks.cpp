#include "core/sim/device/heap_checks.h"

#include <fmt/core.h>

#include "core/base/memory_units.h"
#include "core/base/units.h"
#include "core/sim/device/device_state.h"
#include "core/sim/device/family.h"

namespace launchlab::sim {
namespace {

using HeapBlock = DeviceHeap::Block;
using HeapKind = DeviceHeap::Kind;

constexpr uint64_t nullPageBytes = 4096;
/// A size beyond this is a mistake, such as a negative one, and no limit would help.
constexpr uint64_t largestSensibleHeap = uint64_t{16} << 30;

void addLargerHeap(Finding& finding, const DeviceHeap& heap) {
  const uint64_t wanted = std::max(heap.shortage().wanted, heap.limit);
  finding.limit = heap.limit;
  if (heap.shortage().largest > largestSensibleHeap) return;
  finding.fixes = {{"Raise the heap's limit before the first launch, to more than all the threads hold at once",
                    fmt::format("cudaDeviceSetLimit(cudaLimitMallocHeapSize, {}ull << 20);",
                                std::bit_ceil(std::min(wanted + (wanted / 2), largestSensibleHeap)) >> 20)},
                   {"Or free each block once it has been used"}};
}

void pointAlsoTo(Finding& finding, const Site& other) {
  if (other.file == finding.file && other.line != 0 && other.line != finding.line) finding.otherLine = other.line;
}

void describeOverrun(Finding& finding, const HeapBlock& block, uint64_t address, const Access& access,
                     std::string_view deed) {
  const auto offset = static_cast<int64_t>(address - block.address);
  const uint64_t width = access.elementBytes;
  const int64_t first =
      offset < 0 ? offset : std::max<int64_t>(offset, static_cast<int64_t>(roundDown(block.bytes, width)));
  finding.index = unitOf(first, width);
  finding.limit = block.bytes / width;
  finding.message =
      fmt::format("Element {} of {} is {}, but it has only {}: {} of {}.", *finding.index, nameOf(block), deed,
                  counted(block.bytes, "byte"), counted(block.bytes / width, "element"), counted(width, "byte"));
  pointAlsoTo(finding, *block.madeAt);
}

void describeParentsPointer(Finding& finding, const HeapBlock& block, std::string_view deed) {
  finding.message = fmt::format(
      "The child grid that is launched{} is given a pointer to its parent's {} memory, which no other grid can reach. "
      "It is {}{}.",
      onLine(*block.madeAt), block.kind == HeapKind::ParentsShared ? "shared" : "local", deed,
      onLine({finding.file, finding.line.value_or(0)}));
  finding.fixes = {{"Pass the value itself, or put the data in global memory"}};
  if (block.madeAt->line == 0) return;
  const Site use{std::exchange(finding.file, block.madeAt->file), finding.line.value_or(0)};
  finding.line = block.madeAt->line;
  pointAlsoTo(finding, use);
}

/// The end of a sentence about what a pointer that cannot be freed is.
std::string whatIsAt(const Caller& caller, uint64_t pointer, const HeapBlock* block) {
  if (block != nullptr && block->kind == HeapKind::Allocated)
    return fmt::format("a pointer {} {} the start of {}. It takes the one that malloc or new gave",
                       counted(std::max(pointer, block->address) - std::min(pointer, block->address), "byte"),
                       pointer > block->address ? "past" : "before", nameOf(*block));
  if (address::isLocal(pointer)) return "a pointer to a local variable, which is not on the heap";
  const Region* region = regionNear(caller.warp(), pointer);
  if (region == nullptr) return fmt::format("a pointer that is no live heap block's ({:#x})", pointer);
  return fmt::format("'{}', which is not on the device heap{}", region->name,
                     region->isShared ? "" : ". What the host has allocated, only the host can free");
}

}  // namespace

const HeapBlock* heapBlockFor(Warp& warp, unsigned lane, uint64_t address, const Access& access, bool writes) {
  Machine& machine = *warp.machine;
  const HeapBlock* block = machine.device->heap.near(address);
  if (block != nullptr && block->freedAt == nullptr && block->holds(address, access.bytes)) return block;
  requireOrder(machine);
  const bool isParents = block != nullptr && block->kind >= HeapKind::ParentsShared;
  if (isParents) machine.fault = "CUDA_ERROR_INVALID_ADDRESS_SPACE";
  machine.reporter.report(Problem::OutOfBounds, warp, lane, access.site, access.site, [&](Finding& finding) {
    const std::string deed =
        fmt::format("{} by {}", writes ? "written" : "read", threadName(warp, warp.block->number, warp.threadOf(lane)));
    if (block == nullptr) {
      finding.message =
          fmt::format("An address of the device heap that belongs to no live block ({:#x}) is {}.", address, deed);
      return;
    }
    if (isParents) return describeParentsPointer(finding, *block, deed);
    finding.buffer = block->slab->region->name;
    if (block->freedAt == nullptr) return describeOverrun(finding, *block, address, access, deed);
    finding.kind = FindingKind::UseAfterFree;
    finding.message =
        fmt::format("Byte {} of {} is {}, but the block was freed{}.", static_cast<int64_t>(address - block->address),
                    nameOf(*block), deed, onLine(*block->freedAt));
    finding.fixes = {{"Free it only after its last use, with __syncthreads() between if other threads use it"}};
    pointAlsoTo(finding, *block->freedAt);
  });
  return nullptr;
}

bool blameFullHeap(Warp& warp, unsigned lane, uint64_t address, const Access& access, bool writes) {
  const DeviceHeap& heap = warp.machine->device->heap;
  const DeviceHeap::Shortage& shortage = heap.shortage();
  if (shortage.latestAt == nullptr ||
      address >= std::min(saturatingAdd(shortage.largest, nullPageBytes), address::arenaStart))
    return false;
  const auto describe = [&](Finding& finding) {
    finding.message = fmt::format(
        "There is a {} through a null pointer by {}. The allocation{} had returned null, because the device heap of {} "
        "ran out.",
        writes ? "write" : "read", threadName(warp, warp.block->number, warp.threadOf(lane)),
        onLine(*shortage.latestAt), formatBytes(heap.limit));
    addLargerHeap(finding, heap);
    pointAlsoTo(finding, *shortage.latestAt);
  };
  warp.machine->reporter.report(Problem::OutOfBounds, warp, lane, access.site, access.site, describe,
                                static_cast<int>(std::bit_width(shortage.wanted)));
  return true;
}

uint64_t allocateOnHeap(const Caller& caller, uint64_t bytes, uint64_t alignment) {
  DeviceHeap& heap = caller.machine().device->heap;
  if (const HeapBlock* block = heap.allocate(bytes, alignment, caller.place())) return block->address;
  const auto describe = [&](Finding& finding) {
    finding.severity = Severity::Warning;
    finding.buffer = "the device heap";
    finding.value = bytes;
    finding.message = fmt::format(
        "The device heap has run out, so {} gets a null pointer for its {}. Of its {}, other blocks and their overhead "
        "take {}.",
        caller.thread(), counted(bytes, "byte"), formatBytes(heap.limit), formatBytes(heap.used()));
    addLargerHeap(finding, heap);
  };
  caller.report(Problem::FullHeap, describe, static_cast<int>(std::bit_width(heap.shortage().wanted)));
  return 0;
}

void freeOnHeap(const Caller& caller, uint64_t pointer) {
  if (pointer == 0) return;
  Machine& machine = caller.machine();
  const HeapBlock* block = machine.device->heap.near(pointer);
  const bool isStart = block != nullptr && block->address == pointer && block->kind == HeapKind::Allocated;
  if (isStart && block->freedAt == nullptr) {
    const Region* renewed = machine.device->heap.release(*block, caller.place());
    if (renewed != nullptr && machine.family) machine.family->races().forget(*renewed);
    machine.progressed = true;
    return;
  }
  if (isStart) machine.fault = "CUDA_ERROR_LAUNCH_FAILED";
  caller.report(Problem::OutOfBounds, [&](Finding& finding) {
    finding.buffer = block != nullptr ? block->slab->region->name : "the device heap";
    if (!isStart) {
      finding.message =
          fmt::format("In {}, free or delete is given {}.", caller.thread(), whatIsAt(caller, pointer, block));
      return;
    }
    finding.kind = FindingKind::UseAfterFree;
    finding.message = fmt::format("In {}, free or delete is given {}, which was already freed{}.", caller.thread(),
                                  nameOf(*block), onLine(*block->freedAt));
    finding.fixes = {{"Free it only once, and in only one thread"}};
    pointAlsoTo(finding, *block->freedAt);
  });
}

}  // namespace launchlab::sim
