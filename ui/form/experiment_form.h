#pragma once

#include <string>

#include "ui/model/subject.h"

class QWidget;

namespace launchlab {

/// Opens the form for the experiment's parameters, buffers and launches. It starts at the page of `key`, such as
/// "buffers.x.init", or else at the first mistake.
void showExperimentForm(const Subject& subject, QWidget* parent, const std::string& key = {});

/// The widget, with a button under it that opens the form.
QWidget* aboveFormButton(const Subject& subject, QWidget* heading, QWidget* widget);

}  // namespace launchlab
