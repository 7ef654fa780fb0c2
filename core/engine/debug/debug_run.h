#pragma once

#include "core/engine/debug/playback.h"
#include "core/engine/run/executor.h"
#include "core/engine/run/result.h"
#include "core/experiment/check/setup.h"

namespace launchlab::engine {

struct DebugRun {
  /// It says why when there is no playback.
  Result result;
  std::shared_ptr<const Playback> playback;
  cuda::Sources sources;
};

/// Records a block on this machine's simulator, at the size that a run there has, whichever card the setup is for.
DebugRun debugSetup(experiment::Setup setup, const DebugQuery& query, double timeoutSeconds, Executor& executor,
                    const Control& control);

/// Each way in which the recording is not simply the launch that was asked for.
std::vector<std::string> notesOn(const DebugRun& run);

}  // namespace launchlab::engine
