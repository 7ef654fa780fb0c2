#pragma once

#include <memory>

#include "core/engine/run/host_data.h"

namespace launchlab::engine {

/// A back end that interprets the kernel's PTX, under this card's limits. It reports progress and keeps the timeout
/// itself: what does not fit is left out, and only a proven hang is a finding.
std::unique_ptr<Backend> makeSimulator(const cuda::Device& device, const RunOptions& options, ProgressSink report);

/// For all the launches between two calls of takeObservations, and not for copies. Zero is no limit.
struct SpotBudget {
  uint64_t warpInstructions = 0;
  double seconds = 0;
};

/// A simulator with every check on, which runs each grid whole if it fits the budget and otherwise a spread of its
/// blocks. What a cut launch may have written is unknown until the host writes it again: a later launch is checked only
/// until such a value decides a branch or an address.
std::unique_ptr<Backend> makeSpotChecker(const cuda::Device& device, SpotBudget budget, ProgressSink report);

/// Simulates a job as far as the launch of its access query, and answers that. Nothing is verified.
Execution logAccesses(Job job, HostData& data, const ProgressSink& report);

}  // namespace launchlab::engine
