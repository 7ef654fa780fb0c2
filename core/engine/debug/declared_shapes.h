#pragma once

#include "core/engine/run/job.h"

namespace launchlab::engine {

/// Gives the log's shared arrays the extents that the source declares, which only a debug build knows.
void giveDeclaredShapes(AccessLog& log, const Variant& variant);

}  // namespace launchlab::engine
