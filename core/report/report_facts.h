#pragma once

#include "core/report/report.h"

namespace launchlab {

/// A name and its value, in words.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// A sentence that says where the verdict came from.
std::string describeOrigin(const Report& report);
/// CUDA's error, the card, the driver, the compiler and launchlab's version.
Facts factsOfSetting(const Report& report);
/// Its registers, shared memory, occupancy and time.
Facts factsOfLaunch(const CheckedLaunch& launch, const Result& result);
/// As CUDA C++, with its arguments where they are known.
std::string codeOfLaunch(const CheckedLaunch& launch, const Report& report);
/// "kernel.cu:12", or else the kernel when there are several, or nothing.
std::string whereItHappened(const Finding& finding, const Result& result);

struct QuotedLine {
  int number = 0;
  std::string text;
  /// The finding is about this line, rather than near it.
  bool isNamed = false;
};

/// The finding's lines with `reach` more on either side, in order. Empty when it has no place in these sources.
std::vector<QuotedLine> linesAround(const Finding& finding, const std::optional<Sources>& sources, int reach);

/// From its `template` or `__global__` line to its closing brace; empty when it is not written plainly there.
std::string_view definitionOfKernel(std::string_view kernel, std::string_view source);

}  // namespace launchlab
