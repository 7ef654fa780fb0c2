#pragma once

#include "core/sim/ptx/module.h"

/// What is peculiar to the PTX that Triton writes.
namespace launchlab::sim::ptx {

/// Its dynamic shared memory, whose size only the kernel's metadata gives.
inline constexpr std::string_view tritonShared = "global_smem";

bool isFromTriton(const Module& module);

/// A Python file that is no part of Triton's own language.
bool isUsersPython(std::string_view path);

/// Triton adds parameters for scratch memory after the kernel's own. For each: bytes that are enough for one block, or
/// zero where the kernel has no use for it.
std::vector<uint64_t> scratchParameters(const Module& module, const Function& kernel);

}  // namespace launchlab::sim::ptx
