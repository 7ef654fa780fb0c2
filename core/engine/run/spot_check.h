#pragma once

#include "core/engine/run/dispatch.h"

namespace launchlab::engine {

/// What the simulator's checks found in a spread of a run's blocks.
struct SpotCheck {
  Checks checks = Checks::None;
  /// How many blocks that was, or why none.
  std::string note;
  Findings findings;
  Findings waived;
};

/// The work is counted in warp instructions, so that a verdict does not depend on how busy the machine is.
enum class SpotEffort : uint8_t { Glance, Brief, Thorough };

/// Simulates the job's subject on this machine, whatever device it is for. It throws only when it is stopped.
SpotCheck spotCheck(Job job, SpotEffort effort, Executor& executor, const Control& control);

/// Adds what it found to the result of the same launches on a GPU.
void takeSpotCheck(Result& result, SpotCheck check);

}  // namespace launchlab::engine
