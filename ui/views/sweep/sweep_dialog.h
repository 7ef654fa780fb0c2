#pragma once

class QWidget;

namespace launchlab {

class Documents;
class Sweeper;

/// Asks what to sweep and for how long. The axes become an edit to the experiment's [sweep] table.
void showSweepSettings(Documents& documents, Sweeper& sweeper, QWidget* parent);

}  // namespace launchlab
