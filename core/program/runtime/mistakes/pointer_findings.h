#pragma once

#include "core/program/runtime/context.h"
#include "core/program/runtime/source/call_source.h"
#include "core/program/runtime/symbols.h"

namespace launchlab::runtime {

/// Managed memory counts, and pinned does not.
inline bool isOnDevice(const Allocation* allocation) {
  return allocation != nullptr && (allocation->kind == MemoryKind::Device || allocation->kind == MemoryKind::Managed);
}

/// Whether the process has pages at all of these addresses.
bool isMapped(uint64_t address, uint64_t bytes);

/// Refuses the call, which needs memory that CUDA knows of where `find` has none. `role` is such as "its destination".
[[noreturn]] void refuseStrayPointer(Call& call, uint64_t address, const Argument& argument, std::string_view role);

/// What the pointer is the start of, if a call that frees memory of this kind takes it. Otherwise it refuses the call.
Allocation& freeable(Call& call, const void* pointer, MemoryKind kind);

Symbol requireSymbol(Call& call, const void* symbol);
void requireSymbolDirection(Call& call, cudaMemcpyKind given, cudaMemcpyKind usual);
const char* directionName(cudaMemcpyKind kind);

}  // namespace launchlab::runtime
