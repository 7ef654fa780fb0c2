#pragma once

#include "core/engine/estimate/sampling_device.h"
#include "core/engine/run/host_data.h"

namespace launchlab::estimate {

struct Task {
  const Job& job;
  const Program& program;
  HostData& data;
  const InputImages& images;
  const ProgressSink& report;
};

/// Samples each launch in turn. It starts again, more carefully, when a shortcut turns out to have mattered.
Execution estimatePlan(const Task& task);

}  // namespace launchlab::estimate
