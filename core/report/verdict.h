#pragma once

#include <string>

#include "core/engine/run/result.h"

namespace launchlab::report {

/// One sentence that says what happened, or will, and who says so.
std::string headline(const engine::Result& result);

/// What a verdict amounts to. Only agreement with an independent reference is Right.
enum class Tone : uint8_t { Right, Same, Neutral, Pending, Unknown, Warning, Bad };
Tone toneOf(const engine::Result& result);

/// How the outputs and the kernels were checked, or why not, and at what size. Empty when nothing ran.
std::string verificationSummary(const engine::Result& result);

/// "12.3 µs (middle half 12.1 µs to 12.6 µs, 25 samples, warm cache)"
std::string describeTiming(const engine::Timing& timing);

/// "12.3 µs at the full size (an estimate; limited by latency)"
std::string describeEstimate(const engine::Estimate& estimate, experiment::ProblemSize size);

/// "8 blocks per SM, 100% occupancy, limited by threads"
std::string describeOccupancy(const experiment::CheckedLaunch& launch);

/// "kernel.cu:12" or nothing.
std::string placeOf(const Finding& finding);

/// "kernel.cu:12", or else the kernel when there are several, or nothing.
std::string whereItHappened(const Finding& finding, const engine::Result& result);

}  // namespace launchlab::report
