#pragma once

#include "core/engine/run/result.h"
#include "core/program/watch/trace.h"

namespace launchlab::program {

/// With long template arguments left out: "at::native::reduce_kernel<...>".
std::string shortKernelName(std::string_view kernel);

/// Its cause, with fixes, and then whether the program knew.
Findings findingsOf(const Trace& trace, const Incident& incident);

/// Errors, then warnings, then advice. A launch's index is its place in the trace.
engine::Result judgeTrace(const Trace& trace);

}  // namespace launchlab::program
