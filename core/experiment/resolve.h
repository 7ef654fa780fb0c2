#pragma once

#include <set>

#include "core/cuda/device/device.h"
#include "core/experiment/experiment.h"

namespace launchlab::experiment {

/// Whether [simulator] replaces [params].
enum class ProblemSize : uint8_t { Full, Simulator };

/// Works out every expression for this device.
Plan resolve(const Experiment& experiment, const cuda::Device& device, ProblemSize size = ProblemSize::Full);

/// The trusted configuration: the file as written, on the same data as `current`.
Plan resolveBaseline(const Experiment& asWritten, const Plan& current, const cuda::Device& device, ProblemSize size);

/// The parameters that set the size of inputs and compared outputs, as opposed to how the work is done.
std::set<std::string> problemParameters(const Experiment& experiment);

}  // namespace launchlab::experiment
