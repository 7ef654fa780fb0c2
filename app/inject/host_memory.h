#pragma once

#include "core/program/watch/incident.h"

// Looks at this process's own memory. Every read goes through the kernel, so a bad pointer cannot crash it.
namespace launchlab::inject {

/// Quick, and true when it cannot be told.
bool seemsReadable(uint64_t address, uint64_t bytes);

/// The size that glibc's header before the address would give, or zero. Quick, but ordinary data can look like one.
uint64_t apparentHeapBytes(uint64_t address);

/// Whether a block of `room` bytes is what malloc hands out for `bytes`.
bool isHeapSizeFor(uint64_t room, uint64_t bytes);

/// Slow. It says `Heap` only for the start of a block that malloc really made.
program::Pointee describeHostMemory(uint64_t address);

}  // namespace launchlab::inject
