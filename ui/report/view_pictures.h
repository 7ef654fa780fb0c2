#pragma once

#include "core/report/report.h"

namespace launchlab {

class MainWindow;

/// Adds a picture of each view that has something to show, in the light theme and at one width, with the view that
/// shows the cause first. A view that still waits for a replay gets a note instead. The screen sees none of it.
void addViewPictures(MainWindow& window, report::Report& report);

}  // namespace launchlab
