#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "core/base/files.h"
#include "core/cuda/compile/request.h"
#include "core/experiment/experiment.h"

namespace launchlab::experiment {

/// Source files as they stand in an editor, by canonical name. They take the place of those on disk.
using UnsavedFiles = std::map<std::string, std::string>;

/// Throws an InputError when the file is neither among `unsaved` nor readable.
std::string readSource(const std::filesystem::path& path, const UnsavedFiles& unsaved);

cuda::Sources loadSources(const Experiment& experiment, const UnsavedFiles& unsaved = {});

cuda::CompileRequest compileRequest(const Experiment& experiment, const Plan& plan, cuda::Sources sources,
                                    int architecture);

}  // namespace launchlab::experiment
