#pragma once

#include "core/cuda/compile/request.h"
#include "core/engine/debug/moments.h"

namespace launchlab::engine {

/// Empty when the sources lack it.
std::string_view textOfLine(const cuda::Sources& sources, const SourceLine& line);

/// The numbers that a finding's line names, and any parameter that is the limit which it broke.
std::vector<VariableValues> guiltyVariables(const Playback& playback, const Moment& moment, const Finding& finding,
                                            const cuda::Sources& sources);

/// "xx = 100, w = 100"; empty when the finding's moment or its variables cannot be had.
std::string guiltyValuesText(const Playback& playback, const Finding& finding, const cuda::Sources& sources);

}  // namespace launchlab::engine
