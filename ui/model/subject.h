#pragma once

#include "ui/model/current_verdict.h"
#include "ui/model/selection.h"
#include "ui/model/source_editor.h"

namespace launchlab {

/// What every view is about: the open experiment, its check, its verdict, and the part of it that is chosen.
struct Subject {
  Documents& documents;
  const LiveCheck& check;
  CurrentVerdict& verdict;
  Selection& selection;
  /// For a whole program.
  Programs& programs;
  const ProgramRuns& programRuns;
  ProgramLaunches& launches;
  SourceEditor& editor;
};

}  // namespace launchlab
