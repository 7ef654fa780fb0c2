#pragma once

#include <map>
#include <string>

#include "core/cuda/compile/program.h"

namespace launchlab::program {

/// Each function's registers, shared memory, barriers and stack, by symbol. Spills are not told. What cannot be read is
/// left out.
std::map<std::string, cuda::KernelFacts> factsInCubin(std::string cubin, int architecture);

}  // namespace launchlab::program
