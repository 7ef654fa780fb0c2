#pragma once

#include "ui/model/workbench.h"

class QBoxLayout;

namespace launchlab {

/// Adds a row of buttons that go to a finding's line and its element, or else to the view that shows it.
void addFindingLinks(QBoxLayout* column, Workbench& bench, const Finding& finding);

}  // namespace launchlab
