#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/finding.h"
#include "core/cuda/compile/program.h"

namespace launchlab::program {

/// The errors and warnings of nvcc, the host's compiler, ptxas and both linkers. Each is on a line of `userFiles` where
/// the log, or the PTX that the build left, leads to one.
std::vector<cuda::Diagnostic> diagnosticsOfBuild(std::string_view log, const std::vector<std::string>& userFiles,
                                                 const std::map<std::string, std::string>& ptxByName = {});

/// The first error with its place.
std::string failureOfBuild(const std::vector<cuda::Diagnostic>& diagnostics, std::string_view log);

/// Host code that names a device variable gets a stand-in of its own, of which nvcc only warns.
Findings hostUsesOfDeviceVariables(const std::vector<cuda::Diagnostic>& diagnostics);

/// The options that an error asks for, or that leave no doubt: -lcublas for an undefined cublasCreate.
std::vector<std::string> optionsMissingFrom(const std::vector<cuda::Diagnostic>& diagnostics, size_t cudaSources);

/// Among those, what stands for the instructions that only the card's own architecture has.
inline constexpr std::string_view ownFeaturesOption = "-arch=native";

/// The prerequisites in make's rules, as a compiler writes them.
std::vector<std::string> prerequisitesIn(std::string_view rules);

}  // namespace launchlab::program
