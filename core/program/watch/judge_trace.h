#pragma once

#include "core/engine/run/result.h"
#include "core/program/watch/trace.h"

namespace launchlab::program {

/// With long template arguments left out: "at::native::reduce_kernel<...>".
std::string shortKernelName(std::string_view kernel);

/// For a launch with more dynamic shared memory than cudaFuncSetAttribute allowed its kernel.
Finding beyondOwnOptIn(const std::string& kernel, uint64_t shared, uint64_t limit);

/// The cause of an incident with a copy, an allocation or a free. Nothing when no rule explains it.
std::optional<Finding> memoryFinding(const Trace& trace, const Incident& incident);

/// The same for a crash of the host, a memset, a pitch or a leak.
std::optional<Finding> hostFinding(const Incident& incident);

/// The same for a launch's argument that its kernel cannot use.
std::optional<Finding> argumentFinding(const Trace& trace, const Incident& incident);

/// On one of its launches that was accepted.
Findings adviceOn(const Trace& trace, size_t launch);

/// Its cause, with fixes, and then whether the program knew.
Findings findingsOf(const Trace& trace, const Incident& incident);

/// Errors, then warnings, then advice. A launch's index is its place in the trace.
engine::Result judgeTrace(const Trace& trace);

}  // namespace launchlab::program
