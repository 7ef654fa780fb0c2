#pragma once

#include "core/base/finding.h"
#include "core/cuda/compile/program.h"
#include "core/experiment/plan.h"

namespace launchlab::experiment {

/// Throws an InputError that shows the signature when the arguments do not suit the kernel.
/// Returns warnings for buffers whose type is not the one that the kernel reads.
/// `names` are the parameters', where the source gave them.
Findings checkArguments(const Plan& plan, const LaunchPlan& launch, const cuda::Kernel& kernel,
                        const std::vector<std::string>& names = {});

/// A number in the parameter's own type. It must have passed checkArguments.
std::string encodeScalar(const Scalar& value, const cuda::KernelParameter& parameter);

}  // namespace launchlab::experiment
