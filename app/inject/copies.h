#pragma once

#include <string_view>

#include "core/program/watch/recording.h"

// Follows this process's allocations, and the copies between them.
namespace launchlab::inject {

void noteAllocation(program::Pointee::Place place, uint64_t address, uint64_t bytes);
void noteFree(uint64_t address);
/// For when a context goes, and takes its memory along.
void forgetAllocations();
/// On the device.
uint64_t heldBytes();

/// Slow.
program::Pointee describePointer(uint64_t address);

/// Before the driver touches anything, since that may kill the process. Only the addresses need be given.
/// Returns what endCopy takes.
program::recording::Flight* beginCopy(program::MemoryCopy transfer, std::string_view call);
void endCopy(program::recording::Flight* flight);

}  // namespace launchlab::inject
