#pragma once

#include "core/cuda/compile/request.h"
#include "core/experiment/experiment.h"
#include "core/experiment/unsaved_files.h"

namespace launchlab::experiment {

cuda::Sources loadSources(const Experiment& experiment, const UnsavedFiles& unsaved = {});

cuda::CompileRequest compileRequest(const Experiment& experiment, const Plan& plan, cuda::Sources sources,
                                    int architecture);

}  // namespace launchlab::experiment
