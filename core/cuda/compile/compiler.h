#pragma once

#include "core/cuda/compile/program.h"
#include "core/cuda/compile/request.h"

namespace launchlab::cuda {

/// Compiles through a cache on disk, and loads NVRTC only on a miss. Safe to call from several threads.
/// Source that does not compile gives a Program with a `failure`; a missing NVRTC is an UnsupportedError.
Program compileProgram(const CompileRequest& request);

}  // namespace launchlab::cuda
