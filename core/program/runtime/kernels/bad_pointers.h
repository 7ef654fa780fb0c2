#pragma once

#include "core/program/runtime/kernels/launch_list.h"

namespace launchlab::runtime {

/// Says where the pointer of a kernel's bad access came from, where the program shows that: from the host, from an
/// allocation that was freed, or from an argument that is null or was never set. Any other finding is left alone.
void explainPointer(Context& context, const Invocation& launch, const sim::BadAccess& access, Finding& finding);

/// Moves a finding from the kernel's line, which becomes its other line, to a line of the host's.
void moveToHost(Finding& finding, const Site& site);
/// " on line 6", or " on line 6 of kernels.cu" as seen from another file. Empty for a finding with no line.
std::string onKernelLine(const Finding& finding, const Site& from);

}  // namespace launchlab::runtime
