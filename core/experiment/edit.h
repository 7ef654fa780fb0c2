#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/finding.h"

namespace launchlab::experiment {

/// The removal of its line from [guessed], which every edit implies.
Edit endOfGuess(const Edit& edit);

Edit launchEdit(int launch, std::string key, std::string value);

std::string tomlString(std::string_view text);
/// TOML's integers end at 2^63 - 1, which breaks every limit just as a larger number does.
std::string tomlCount(uint64_t value);
/// An integer as it is, and any other formula as a string.
std::string tomlFormula(std::string_view formula);
/// The value of `block`, `grid` or `cluster`, without trailing ones.
std::string tomlAxes(std::vector<std::string> formulas);
std::string tomlDim(const Dim3& size);

/// The text with the edits made, and its comments, order and line ends kept.
std::string withEdits(std::string text, const Edits& edits);

}  // namespace launchlab::experiment
