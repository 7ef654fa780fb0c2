#pragma once

#include "core/experiment/registry.h"

namespace launchlab {

/// Answers requests on standard input and output, and ends the process as soon as they close.
[[noreturn]] void serveAsWorker(const Registry& registry);

}  // namespace launchlab
