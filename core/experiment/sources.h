#pragma once

#include "core/cuda/compile/request.h"
#include "core/experiment/experiment.h"
#include "core/experiment/unsaved_files.h"

namespace launchlab {

Sources loadSources(const Experiment& experiment, const UnsavedFiles& unsaved = {});

CompileRequest compileRequest(const Experiment& experiment, const Plan& plan, Sources sources, int architecture);

}  // namespace launchlab
