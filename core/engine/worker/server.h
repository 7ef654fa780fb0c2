#pragma once

#include "core/experiment/registry.h"

namespace launchlab::engine {

/// Answers requests on standard input and output, and ends the process as soon as they close.
[[noreturn]] void serveAsWorker(const experiment::Registry& registry);

}  // namespace launchlab::engine
