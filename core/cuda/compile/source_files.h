#pragma once

#include "core/cuda/compile/program.h"
#include "core/cuda/compile/request.h"

namespace launchlab::cuda {

/// The headers that are files. The others are spellings that a macro gives, and only include one of these.
std::vector<std::string> headerFilesOf(const Sources& sources);

/// What may be shown to others: the source, and only those headers that the compiler read for `program`, which may be
/// null. Their #include lines have relative paths again.
Sources compiledPartOf(const Sources& sources, const Program* program);

}  // namespace launchlab::cuda
