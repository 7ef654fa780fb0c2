#pragma once

#include <string_view>

#include "core/program/watch/recording.h"

// Follows this process's allocations, and the copies between them.
namespace launchlab::inject {

struct NewAllocation {
  program::Pointee::Place place = program::Pointee::Place::Unknown;
  uint64_t bytes = 0;
  int32_t site = program::recording::none;
  /// From cudaMallocPitch, and otherwise zero.
  uint64_t rowBytes = 0;
  uint64_t pitch = 0;
};

void noteAllocation(uint64_t address, const NewAllocation& allocation);
void noteFree(uint64_t address);
/// For when a context goes, and takes its memory along.
void forgetAllocations();
/// On the device.
uint64_t heldBytes();

/// Slow.
program::Pointee describePointer(uint64_t address);
/// Quick, and of the allocations that were seen alone.
program::Pointee describeKnownPointer(uint64_t address);
NewAllocation allocationHolding(uint64_t address);
/// Quick, and true once for each freed device buffer.
bool isNewlyFoundFreed(uint64_t address);

/// Before the driver touches anything, since that may kill the process. Only the addresses need be given.
/// Returns what endCopy takes.
program::recording::Flight* beginCopy(program::MemoryCopy transfer, std::string_view call);
void endCopy(program::recording::Flight* flight);

}  // namespace launchlab::inject
