#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/experiment/data/array.h"

namespace launchlab::experiment {

/// A number as spreadsheets, C, Fortran, R and Python print it: "1.234,5", "−3", "1.0D+03", "1.#INF", "0x1F", "TRUE".
/// `decimal` is '.' or ','; the other one, a space or an apostrophe may separate groups of three digits.
/// It is rounded to a double only for that type, so that no value is rounded twice and 64-bit integers stay exact.
std::optional<Number> parseWrittenNumber(std::string_view text, char decimal, ElementType type = ElementType::Float64);

/// "12.500", which is twelve thousand five hundred in much of Europe.
bool mayGroupThousands(std::string_view text);

}  // namespace launchlab::experiment
