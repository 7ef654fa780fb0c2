#pragma once

#include "core/engine/run/host_data.h"
#include "core/engine/run/job.h"

namespace launchlab::engine {

/// Simulates a job as far as the launch of its trace query, and answers that. Nothing is verified.
Execution logAccesses(const Job& job, const cuda::Program& program, HostData& data, const ProgressSink& report);

}  // namespace launchlab::engine
