#pragma once

#include "core/report/report.h"

namespace launchlab::report {

struct QuotedLine {
  int number = 0;
  std::string text;
  /// The finding is about this line, rather than near it.
  bool isNamed = false;
};

/// The finding's lines with `reach` more on either side, in order. Empty when it has no place in these sources.
std::vector<QuotedLine> linesAround(const Finding& finding, const std::optional<cuda::Sources>& sources, int reach);

/// From its `template` or `__global__` line to its closing brace; empty when it is not written plainly there.
std::string_view definitionOfKernel(std::string_view kernel, std::string_view source);

}  // namespace launchlab::report
