#pragma once

#include "core/sim/code.h"
#include "core/sim/decode/loaded_module.h"
#include "core/sim/ptx/statement.h"

namespace launchlab::sim {

/// Hears of each statement once it has become the instructions from `first` to the end of the code so far.
using StatementSink = std::function<void(const ptx::Statement&, uint32_t first)>;

/// Decodes a kernel and what it can reach. An instruction that cannot be simulated says so when it is reached.
void decodeKernel(LoadedModule& module, std::string_view kernel, Code& code, const StatementSink& decoded = {});

}  // namespace launchlab::sim
