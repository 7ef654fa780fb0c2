#pragma once

#include "core/cuda/compile/nvrtc.h"
#include "core/cuda/compile/program.h"
#include "core/sim/ptx/module.h"

namespace launchlab::cuda {

/// Turns the compiler's output into facts about each kernel, or into a failure that says where and why.
Program describeCompiled(const CompileRequest& request, NvrtcOutput output, int target,
                         const std::vector<std::string>& kernelsWritten);

/// The same for a .ptx source, whose register count only the driver will know.
Program describePtx(const CompileRequest& request);
/// The same for a cubin, whose Program has no PTX.
Program describeCubin(const CompileRequest& request);

/// What a kernel's own declarations tell of its shared and local memory.
KernelFacts factsInPtx(const sim::ptx::Module& module, const sim::ptx::Function& function);
/// Adds what its directives say to what the assembler has told. See describeParameters for `declaration`.
Kernel describeKernel(const sim::ptx::Function& function, std::string_view declaration, KernelFacts facts);

}  // namespace launchlab::cuda
