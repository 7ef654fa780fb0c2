#pragma once

#include "core/engine/run/single_run.h"
#include "ui/model/run_log.h"

namespace launchlab {

/// Runs the record's setup on the simulator, untimed and at the small size, whichever card it is for. It gives up after
/// 20 s.
inline RunRecord replayed(RunRecord record, RunOptions options, Executor& executor, const Control& control) {
  Setup simulated = record.setup;
  simulated.device.ordinal = -1;
  options.timed = false;
  options.timeoutSeconds = 20;
  record.result = runSetup(simulated, simulated.file, options, executor, control);
  return record;
}

}  // namespace launchlab
