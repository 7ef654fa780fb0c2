#pragma once

#include <span>

#include "core/cuda/launch/occupancy.h"
#include "core/program/runtime/call.h"
#include "core/program/runtime/streams/work.h"

// What the rest of the runtime needs of kernels. A cudaKernel_t or cudaFunction_t is the host function's own address.
// Each function that takes a Call loads the kernel's module, and refuses the call as CUDA would when it cannot.

namespace launchlab::runtime {

/// The kernel's needs, and what cudaFuncSetAttribute has said of it, for a grid of one block of one thread.
cuda::LaunchOnCard launchOf(Call& call, const void* hostFunction);
/// What cudaFuncGetAttributes answers.
cudaFuncAttributes attributesOf(Call& call, const void* hostFunction);
/// Takes a cluster's size, a carveout and whether it is cooperative from these, and ignores the others.
void applyAttributes(LaunchConfig& config, std::span<const cudaLaunchAttribute> attributes);

/// Checks a launch against the card's rules, lists it, fills in the step and copies its arguments.
Work kernelWork(Call& call, const cudaKernelNodeParams& launch, std::span<const cudaLaunchAttribute> attributes = {});
/// Of such work. The arguments that it points to last as long as any copy of the work.
const cudaKernelNodeParams& nodeParametersOf(const Work& work);

/// A copy to the host is reading these bytes of device memory, so what kernels left there now matters.
void noteDownload(Context& context, uint64_t address, uint64_t bytes);

}  // namespace launchlab::runtime
