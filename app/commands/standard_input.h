#pragma once

#include <string>

namespace launchlab {

/// Pasted text. On a terminal, it first says how to end the text.
std::string readStandardInput();

}  // namespace launchlab
