#pragma once

#include <string>

#include "core/run/result.h"

namespace launchlab {

/// One sentence that says what happened, or will, and who says so.
std::string headline(const Result& result);

/// How the outputs were checked, or why not. Empty when nothing ran to its end.
std::string verificationSummary(const Result& result);

/// "12.3 µs (middle half 12.1 µs to 12.6 µs, 25 samples, warm cache)"
std::string describeTiming(const Timing& timing);

/// "12.3 µs at the full size (an estimate; limited by latency)"
std::string describeEstimate(const Estimate& estimate, ProblemSize size);

/// "8 blocks per SM, 100% occupancy, limited by threads"
std::string describeOccupancy(const CheckedLaunch& launch);

/// "kernel.cu:12" or nothing.
std::string placeOf(const Finding& finding);

/// "kernel.cu:12", or else the kernel when there are several, or nothing.
std::string whereItHappened(const Finding& finding, const Result& result);

}  // namespace launchlab
