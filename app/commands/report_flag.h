#pragma once

#include "app/arguments.h"
#include "core/engine/run/executor.h"
#include "core/report/report.h"

namespace launchlab {

/// Nothing without --report. It reads the source now, since that may be edited while a run goes on.
/// Throws an InputError when the report may not be written where it was asked for.
std::optional<Report> beginReportIfAsked(const Arguments& arguments, const Environment& environment, const Setup& setup,
                                         Executor& executor);

/// Saves the report, if there is one, and prints the result. Returns the exit status.
int reportAndPrint(const Result& result, std::optional<Report> report, const Arguments& arguments);

}  // namespace launchlab
