#pragma once

#include "core/engine/run/job.h"

namespace launchlab::engine {

/// NVRTC's DWARF leaves shared arrays out, so each gets a pointer beside it, whose name starts with this.
inline constexpr std::string_view shapeHintPrefix = "launchlab_shape_of_";

/// Adds those pointers, and moves no line.
std::string withShapeHints(std::string_view source);

/// The same kernels compiled with -G, but judged by what their usual build needs. PTX is taken as it is.
cuda::Program debugBuildOf(const Variant& variant);

}  // namespace launchlab::engine
