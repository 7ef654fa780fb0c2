#pragma once

#include "core/cuda/compile/program.h"
#include "core/cuda/compile/request.h"

// A kernel seen in a watched program has needs but no code. A source of nothing but comments stands in for it.
namespace launchlab {

std::string recordedKernelSource(const KernelFacts& facts);
bool isRecordedKernel(const Sources& sources);

/// Every kernel that is asked for gets the recorded needs.
Program describeRecordedKernel(const CompileRequest& request);

/// Throws an UnsupportedError for a recorded kernel.
void requireCode(const Sources& sources);

}  // namespace launchlab
