#pragma once

#include "core/engine/run/host_data.h"

namespace launchlab::engine {

/// Simulates a job's debug build as far as the block of its DebugQuery, and records that. Nothing is verified.
Execution recordBlock(Job job, HostData& data, const ProgressSink& report);

}  // namespace launchlab::engine
