#pragma once

#include "core/engine/run/result.h"

namespace launchlab::report {

/// "memory", "L2", "FP32", …
const char* labelOf(engine::GpuPart part);
/// "file.cu:3"; empty without a line.
std::string shortPlace(const std::string& file, int line);
/// "1.2 TB/s" or "3.4 TFLOP/s", from an amount for each microsecond.
std::string formatByteRate(double perMicrosecond);
std::string formatOperationRate(double perMicrosecond, engine::GpuPart arithmetic);

// Each is a whole sentence. `microseconds` is the launch's time, measured if it was.
std::string describeLimit(const engine::Profile& profile);
std::string describeRates(const engine::Profile& profile, double microseconds);
std::string describeCounts(const engine::Profile& profile);
std::string describeSuggestion(const engine::Profile& profile);

/// That of the launch that takes the most time; null when none has one.
const engine::Profile* costliestProfile(const engine::Result& result);
const engine::Profile* costliestProfile(const std::vector<engine::Profile>& profiles);

std::string profileAsText(const engine::Profile& profile, std::optional<double> measuredMicroseconds);

}  // namespace launchlab::report
