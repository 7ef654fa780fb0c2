#pragma once

#include <string_view>

#include "core/cuda/compile/program.h"

namespace launchlab::cuda {

/// The errors and warnings in NVRTC's log. Those from ptxas have no file or line.
std::vector<Diagnostic> parseDiagnostics(std::string_view log);

/// Registers, shared memory, barriers and spills of one kernel, from ptxas's -v output.
KernelFacts parseResourceUse(std::string_view log, std::string_view symbol);

}  // namespace launchlab::cuda
