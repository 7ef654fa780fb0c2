#pragma once

#include "core/engine/run/result.h"
#include "core/program/watch/trace.h"

namespace launchlab::report {

/// All of one kernel's launches that the GPU timed.
struct RankedKernel {
  std::string name;
  uint64_t launches = 0;
  double microseconds = 0;
  double share = 0;
};

/// The costliest first.
std::vector<RankedKernel> kernelsByTime(const program::Trace& trace);
/// The command line that captures that kernel's first launch from the same program.
std::string captureCommand(const program::Trace& trace, const std::string& kernel);

/// "./program exited with status 1 after 3 launches, ... on the NVIDIA H100."
std::string summaryOf(const program::Trace& trace);

/// What the lists leave out, a sentence each.
std::vector<std::string> caveatsOf(const program::Trace& trace);

/// With their places and fixes.
std::string tracedFindingsAsText(const program::Trace& trace, const Findings& findings);

/// `result` is the trace's judgement.
std::string traceReportAsText(const program::Trace& trace, const engine::Result& result, bool offersCapture = true);
std::string traceReportAsJson(const program::Trace& trace, const engine::Result& result);

}  // namespace launchlab::report
