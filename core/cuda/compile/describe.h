#pragma once

#include "core/cuda/compile/nvrtc.h"
#include "core/cuda/compile/program.h"

namespace launchlab::cuda {

/// Turns the compiler's output into facts about each kernel, or into a failure that says where and why.
Program describeCompiled(const CompileRequest& request, NvrtcOutput output, int target,
                         const std::vector<std::string>& kernelsWritten);

/// The same for a .ptx source, whose register count only the driver will know.
Program describePtx(const CompileRequest& request);

}  // namespace launchlab::cuda
