#pragma once

#include "core/report/host_steps.h"
#include "ui/widgets/drawing.h"

namespace launchlab {

/// Each draws from the top of the drawing, across its width.
void drawStrip(Drawing& drawing, const report::HostSteps& host);
/// The host's array, the copy and the device's buffer, to one scale.
void drawCopy(Drawing& drawing, const experiment::BufferPlan& buffer);
/// All the buffers against the card's memory.
void drawAllocations(Drawing& drawing, const std::vector<experiment::BufferPlan>& buffers, uint64_t memoryBytes);

}  // namespace launchlab
