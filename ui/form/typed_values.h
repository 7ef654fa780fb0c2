#pragma once

#include <optional>

#include "core/experiment/written.h"

namespace launchlab {

/// A value as a person types it: no quotes, commas between dimensions, braces around a struct's fields.
std::string typedForm(const experiment::KeyPath& path, const experiment::Written& value);
/// The other way. Throws an InputError when the typing is ambiguous.
std::string tomlOfTyped(const experiment::KeyPath& path, const std::string& typed, bool isStruct = false);
/// Nothing unless it is a number, as C or TOML writes one.
std::optional<std::string> tomlNumber(std::string_view typed);

/// A list of them, with any separators. Throws an InputError.
std::string tomlNumbers(const std::string& typed);

}  // namespace launchlab
