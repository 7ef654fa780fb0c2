#pragma once

class QWidget;

namespace launchlab {

class Workbench;

/// Asks what to sweep and for how long. The axes become an edit to the experiment's [sweep] table.
void showSweepSettings(Workbench& bench, QWidget* parent);

}  // namespace launchlab
