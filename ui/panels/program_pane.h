#pragma once

#include "ui/model/drafter.h"
#include "ui/model/subject.h"

class QWidget;

namespace launchlab {

/// The story, or in its place for an experiment of the user's that has none: the source's kernels and what was guessed.
QWidget* storyOrProgram(const Subject& subject, Drafter& drafter, QWidget* story);

}  // namespace launchlab
