#pragma once

#include "core/engine/run/job.h"
#include "core/engine/run/resident_memory.h"

namespace launchlab::engine {

/// What one job runs on.
struct Bench {
  Backend& backend;
  const ProgressSink& report;
  /// Null unless it is a trial on a GPU.
  ResidentMemory* resident;
};

}  // namespace launchlab::engine
