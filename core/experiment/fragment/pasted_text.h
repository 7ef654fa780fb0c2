#pragma once

#include <string>
#include <string_view>

namespace launchlab::experiment {

/// Undoes what terminals, forums and mail do to text: UTF-16, line ends, colours, HTML escapes, curly quotes, code
/// fences and quoting. Launches come out spelt "<<<" and ">>>".
std::string tidied(std::string_view pasted);

/// One space for each run of blanks and line ends, since forums rewrap and join lines.
std::string onOneLine(std::string_view text);

/// Tidied text as C++: the prose around the code becomes comments, and loose statements get their semicolons.
std::string codeIn(std::string_view text);

/// Whether the code defines a __global__ function, from its name to its last brace.
bool holdsWholeKernel(std::string_view code);

}  // namespace launchlab::experiment
