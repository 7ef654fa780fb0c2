#pragma once

#include <span>

#include "core/sim/ptx/statement.h"
#include "core/sim/region.h"

namespace launchlab::sim {

Space spaceOf(const ptx::Statement& statement);

/// One lane's access of 1 to 16 bytes, with every check. A bad read gives zeros, and a bad write is dropped.
Definedness readBytes(Warp& warp, const Instruction& instruction, unsigned lane, Space space, uint64_t address,
                      std::span<char> bytes);
void writeBytes(Warp& warp, const Instruction& instruction, unsigned lane, Space space, uint64_t address,
                std::span<const char> bytes, Definedness state);

}  // namespace launchlab::sim
