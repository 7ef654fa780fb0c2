#pragma once

#include <stop_token>

namespace launchlab::inline base {

/// From now on, the first Ctrl-C, SIGTERM or hang-up only requests a stop, and a second ends the program. Call it
/// before starting any thread or worker, which then do not hear the signal themselves.
std::stop_token stopOnInterrupt();

}  // namespace launchlab::inline base
