#pragma once

#include "app/arguments.h"
#include "core/engine/run/executor.h"
#include "core/report/report.h"

namespace launchlab {

/// Nothing without --report. It reads the source now, since that may be edited while a run goes on.
/// Throws an InputError when the report may not be written where it was asked for.
std::optional<report::Report> beginReportIfAsked(const Arguments& arguments, const cuda::Environment& environment,
                                                 const experiment::Setup& setup, engine::Executor& executor);

/// Saves the report, if there is one, and prints the result. Returns the exit status.
int reportAndPrint(const engine::Result& result, std::optional<report::Report> report, const Arguments& arguments);

}  // namespace launchlab
