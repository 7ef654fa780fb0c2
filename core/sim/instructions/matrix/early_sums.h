#pragma once

#include <optional>

#include "core/sim/code.h"

namespace launchlab::sim::matrix {

/// What an instruction does to a warp's wgmmas. A wait's `offset` is how many groups it leaves.
enum class WgmmaStep : uint8_t { None, Multiplies, Commits, Waits };
WgmmaStep wgmmaStepOf(const Instruction& instruction);

struct EarlyUse {
  const Instruction* use;
  const Instruction* wgmma;
};

/// ptxas adds the wait that a use of accumulators lacks, with one exception: in straight code outside loops, once a
/// wait has ended one wgmma it takes those accumulators to be ready, although a later wgmma is still adding to them.
std::optional<EarlyUse> unrepairedUseAfter(const Code& code, const Instruction& wait);

}  // namespace launchlab::sim::matrix
