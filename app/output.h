#pragma once

#include <string_view>
#include "core/base/output_file.h"
#include "core/engine/run/result.h"

namespace launchlab {

/// From now on, passing `ulimit -f` fails a write rather than ending this program. Programs that it starts are not
/// affected.
void surviveFileSizeLimit();

/// Neither throws. When standard output cannot be written, standard error says why.
void printOutput(std::string_view text);
void printRemark(std::string_view text);

/// Returns the exit status. As text, a result with nothing but a complaint goes to standard error.
int printResult(const engine::Result& result, bool asJson);

/// Says on standard error where an earlier file went. Throws an InputError.
void saveAndTell(OutputFile& file, std::string_view contents);

/// Success becomes 2 if some output was lost.
int exitCodeAfterOutput(int exitCode);

}  // namespace launchlab
