#pragma once

#include <string_view>

namespace launchlab {

/// From now on, passing `ulimit -f` fails a write rather than ending this program. Programs that it starts are not
/// affected.
void surviveFileSizeLimit();

/// Neither throws. When standard output cannot be written, standard error says why.
void printOutput(std::string_view text);
void printRemark(std::string_view text);

/// Success becomes 2 if some output was lost.
int exitCodeAfterOutput(int exitCode);

}  // namespace launchlab
