#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/finding.h"

// What a program's output says of its results.
namespace launchlab::program {

struct StatedVerdict {
  bool passed = false;
  std::string line;
  /// Nothing but blank lines follows it.
  bool isLast = false;
};

/// The last line that states a failure, such as "Result = FAIL", or else the last that states a pass.
std::optional<StatedVerdict> statedVerdict(std::string_view output);

/// From the C library's message for a failed assert in host code.
std::optional<Finding> failedAssertion(std::string_view errorOutput);

/// Names the first line that differs. Line endings, and blanks at the ends of lines and of the text, do not count.
std::optional<Finding> differenceFrom(std::string_view expected, std::string_view output);

/// The last line that is not blank, cut to fit a sentence.
std::string lastLineOf(std::string_view output);

}  // namespace launchlab::program
