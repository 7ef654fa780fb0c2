#pragma once

#include "core/cuda/compile/program.h"
#include "core/cuda/source/device_code.h"

namespace launchlab {

/// The name that the compiler does not know; empty for another error.
std::string_view unknownName(std::string_view message);

/// What to add to the compiler's error when the cause lies in what was blanked or skipped. Empty, or starts with ". ".
std::string causeOf(const Diagnostic& error, const source::Unit& unit, const source::DeviceCode& code,
                    const std::vector<std::string>& missingHeaders);

/// Whether the error could come from a library that nvcc has and NVRTC lacks, and is not a plain mistake.
bool mayNeedNvcc(const Diagnostic& error, const source::Unit& unit, const source::DeviceCode& code);

}  // namespace launchlab
