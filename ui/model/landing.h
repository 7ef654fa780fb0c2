#pragma once

#include <QString>

#include "core/engine/run/result.h"

namespace launchlab {

/// The finding with the array and element that the Memory view can point at; nothing when it has none.
std::optional<Finding> locatedInMemory(const Finding& finding, const engine::Result& result);

/// The name of the view that shows why a finding happened.
QString viewForFinding(const Finding& finding, const engine::Result& result);

/// The launch that a finding is about, or for an output the last that is given it.
std::optional<int> launchOfFinding(const Finding& finding, const experiment::Plan& plan);

}  // namespace launchlab
