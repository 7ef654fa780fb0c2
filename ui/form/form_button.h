#pragma once

class QWidget;

namespace launchlab {

class Workbench;

/// The widget, with a button under it that opens the form for buffers and arguments.
QWidget* aboveFormButton(Workbench& bench, QWidget* widget);

}  // namespace launchlab
