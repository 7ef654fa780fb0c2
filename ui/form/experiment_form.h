#pragma once

#include <string>

class QWidget;

namespace launchlab {

class Workbench;

/// Opens the form for the experiment's parameters, buffers and launches. It starts at the page of `key`, such as
/// "buffers.x.init", or else at the first mistake.
void showExperimentForm(Workbench& bench, QWidget* parent, const std::string& key = {});

}  // namespace launchlab
