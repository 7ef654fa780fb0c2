#pragma once

#include "app/arguments.h"
#include "core/engine/run/executor.h"

namespace launchlab {

/// Adds the hosts of --remote and --slurm. One that cannot be used is an error, unless the sweep takes whatever GPUs
/// there are: then it is left out, with a warning.
void addSweepHosts(const Arguments& arguments, cuda::Environment& environment, const engine::Control& control);

/// The GPUs that --gpus, --slurm and --remote ask for, starting with the one that decides the model; none without those
/// flags. `model` names the card of a sweep that resumes.
std::vector<cuda::Device> gpusFromFlags(const Arguments& arguments, const cuda::Environment& environment,
                                        const std::string& model);

/// Those flags, and --device where it names a host's GPU, as they would be typed again.
std::string gpuFlagsAsText(const Arguments& arguments);

}  // namespace launchlab
