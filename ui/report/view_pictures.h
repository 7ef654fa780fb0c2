#pragma once

#include "core/report/report.h"

namespace launchlab {

class MainWindow;

/// Has every view but the source draw itself unseen, which starts whatever replay it needs.
void wakeViews(MainWindow& window);

/// Adds a picture of each view that has something to show, in the light theme and at one width, with the view that
/// shows the cause first. A view that still waits for a replay gets a note instead. The screen sees none of it.
void addViewPictures(MainWindow& window, Report& report);

}  // namespace launchlab
