#pragma once

#include "core/engine/run/result.h"
#include "core/program/watch/trace.h"

namespace launchlab::report {

/// "./program exited with status 1 after 3 launches, ... on the NVIDIA H100."
std::string summaryOf(const program::Trace& trace);

/// What the lists leave out, a sentence each.
std::vector<std::string> caveatsOf(const program::Trace& trace);

/// With their places and fixes.
std::string tracedFindingsAsText(const program::Trace& trace, const Findings& findings);

/// `result` is the trace's judgement.
std::string traceReportAsText(const program::Trace& trace, const engine::Result& result);
std::string traceReportAsJson(const program::Trace& trace, const engine::Result& result);

}  // namespace launchlab::report
