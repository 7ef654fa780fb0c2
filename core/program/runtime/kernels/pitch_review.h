#pragma once

#include "core/program/runtime/kernels/launch_list.h"

namespace launchlab::runtime {

/// Tells the simulator the rows of the pitched allocations that a launch is given.
void markPitches(Context& context, const Invocation& launch);

/// Judges a launch's accesses to padding, which come as advice: a GPU does not mind them, and some kernels make them on
/// purpose. They are a mistake where they show that the kernel steps from row to row by the width.
void reviewPitches(Findings& findings, const Invocation& launch, sim::GlobalMemory& memory);

}  // namespace launchlab::runtime
