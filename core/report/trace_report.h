#pragma once

#include "core/engine/run/result.h"
#include "core/program/watch/trace.h"

namespace launchlab {

/// "./program exited with status 1 after 3 launches, ... on the NVIDIA H100."
std::string summaryOf(const Trace& trace);

/// What the lists leave out, a sentence each.
std::vector<std::string> caveatsOf(const Trace& trace);

/// With their places and fixes.
std::string tracedFindingsAsText(const Trace& trace, const Findings& findings);

/// `result` is the trace's judgement.
std::string traceReportAsText(const Trace& trace, const Result& result);
std::string traceReportAsJson(const Trace& trace, const Result& result);

}  // namespace launchlab
