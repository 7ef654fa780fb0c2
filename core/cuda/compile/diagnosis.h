#pragma once

#include "core/cuda/compile/compiler_log.h"
#include "core/cuda/source/device_code.h"

namespace launchlab::cuda {

/// What to add to the compiler's error when the cause lies in what was blanked or skipped. Empty, or starts with ". ".
std::string causeOf(const CompileError& error, const source::Unit& unit, const source::DeviceCode& code,
                    const std::vector<std::string>& missingHeaders);

/// Whether the error could come from a library that nvcc has and NVRTC lacks, and is not a plain mistake.
bool mayNeedNvcc(const CompileError& error, const source::Unit& unit, const source::DeviceCode& code);

}  // namespace launchlab::cuda
