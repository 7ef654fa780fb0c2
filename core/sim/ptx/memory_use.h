#pragma once

#include "core/sim/ptx/module.h"

namespace launchlab::sim::ptx {

struct MemoryUse {
  bool reads = false;
  bool writes = false;
};

/// What a function may do through each of its parameters and each of the module's variables, by name. It errs on the
/// side of more: an address that is stored or passed on counts as both read and written.
std::map<std::string_view, MemoryUse> memoryUses(const Module& module, const Function& function);

}  // namespace launchlab::sim::ptx
