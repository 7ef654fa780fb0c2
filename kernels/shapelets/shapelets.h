#pragma once

#include <array>

#include "core/experiment/registry.h"

namespace launchlab::shapelets {

// Parameters: series_count, candidates, compared, samples, window.

inline constexpr int subclassCount = 14;
inline constexpr std::array<int, subclassCount> classOfSubclass{0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 4, 4};

/// Subclasses in the reported numbers. The first 10 labels cover every class, and the first 26 every subclass in use.
void generateLabels(experiment::DataContext& context, experiment::Array& array);
/// The first max(candidates, compared) heartbeats, shaped by the buffer labels.
void generateSeries(experiment::DataContext& context, experiment::Array& array);

/// These read the buffers series and labels. Offsets at which no window fits are 0.
void referenceClassF(experiment::DataContext& context, experiment::Expected& expected);
void referenceSubclassF(experiment::DataContext& context, experiment::Expected& expected);

}  // namespace launchlab::shapelets
