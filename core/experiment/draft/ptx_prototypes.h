#pragma once

#include <string>

namespace launchlab::experiment::draft {

/// C++ with the same kernels as a PTX file, on the same lines. Their bodies only hint at how they use their parameters.
/// Throws an InputError.
std::string prototypesOfPtx(const std::string& ptx);

}  // namespace launchlab::experiment::draft
