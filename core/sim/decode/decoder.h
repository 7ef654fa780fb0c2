#pragma once

#include "core/sim/code.h"
#include "core/sim/decode/loaded_module.h"

namespace launchlab::sim {

/// Decodes a kernel and what it can reach. An instruction that cannot be simulated says so when it is reached.
void decodeKernel(LoadedModule& module, std::string_view kernel, Code& code);

}  // namespace launchlab::sim
