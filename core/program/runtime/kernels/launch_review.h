#pragma once

#include "core/program/runtime/kernels/launch_list.h"

namespace launchlab::runtime {

/// Turns what the simulator saw in a launch into findings about the program: it names the causes that lie in the
/// launch's own line, and drops their symptoms and what Thrust and CUB do on purpose.
Findings reviewLaunch(Context& context, const Invocation& launch, const sim::Machine& machine, Findings seen);

/// The error that the card would give for it. An overrun gives none unless it goes past all that could be there.
cudaError_t faultOf(Context& context, const Invocation& launch, const sim::Machine& machine, const Findings& findings);

}  // namespace launchlab::runtime
