#pragma once

#include "core/program/binary/card_code.h"
#include "core/program/runtime/kernels/registry.h"
#include "core/sim/ptx/module.h"

namespace launchlab::runtime {

/// Of the files that the PTX has lines of: those that are the user's, as findings call them. With no `userFiles`, all
/// that are not the system's or CUDA's.
std::vector<std::string> filesToCite(std::string_view ptx, const std::vector<std::string>& userFiles);

/// Its kernels and variables, as a launch that is kept has them. It takes the PTX out of `code`.
cuda::Program describeModule(const sim::ptx::Module& ptx, program::CardCode& code, const RegisteredBinary& binary);

}  // namespace launchlab::runtime
