#pragma once

#include "core/base/output_file.h"
#include "core/engine/run/job.h"
#include "core/experiment/check/setup.h"

namespace launchlab::engine {

/// The experiment, and its source, headers, story and data files, as far as its mistakes let them be known.
Paths inputsOf(const experiment::Setup& setup);

/// The files that the plan names. Those among `known` are not read again.
DataFiles readDataFiles(const experiment::Plan& plan, const DataFiles& known = {});

}  // namespace launchlab::engine
