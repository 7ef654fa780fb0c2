#pragma once

#include "core/sim/code.h"

namespace launchlab::sim {

/// For each instruction, others. Calls are stepped over.
using Edges = std::vector<std::vector<uint32_t>>;
Edges successorsOf(const Code& code);
Edges reversed(const Edges& edges);

/// By pc: whether a jump or a call may land there.
std::vector<bool> jumpTargetsOf(const Code& code);

/// Whether a thread can go from one instruction to another, past none that `blocks` the way.
bool leadsTo(const Code& code, uint32_t from, uint32_t to, const std::function<bool(const Instruction&)>& blocks);

}  // namespace launchlab::sim
