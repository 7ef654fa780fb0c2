#pragma once

#include "core/report/report.h"

namespace launchlab::report {

/// A name and its value, in words.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// A sentence that says where the verdict came from.
std::string describeOrigin(const Report& report);
/// CUDA's error, the card, the driver, the compiler and launchlab's version.
Facts factsOfSetting(const Report& report);
/// Its registers, shared memory, occupancy and time.
Facts factsOfLaunch(const experiment::CheckedLaunch& launch, const engine::Result& result);
/// As CUDA C++, with its arguments where they are known.
std::string codeOfLaunch(const experiment::CheckedLaunch& launch, const Report& report);
}  // namespace launchlab::report
