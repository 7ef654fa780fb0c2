#pragma once

#include <span>

#include "core/sim/decode/loaded_module.h"

namespace launchlab::sim {

using SharedAddresses = std::map<std::string_view, uint32_t>;

/// Fills `arrays` with the shared variables that a kernel, the first of `functions`, and its callees can name.
/// An optimising ptxas puts the kernel's own first, in order, each at its declared alignment, and dynamic memory last.
SharedAddresses layOutShared(const LoadedModule& module, std::span<const ptx::Function* const> functions,
                             std::vector<SharedArray>& arrays);

}  // namespace launchlab::sim
