#pragma once

#include "core/compile/unsaved_files.h"
#include "core/experiment/resolve.h"

namespace launchlab {

/// An experiment, the changes made to it, and the card that it is meant for.
struct Setup {
  ExperimentFile file;
  Edits edits;
  Device device;
  ProblemSize size = ProblemSize::Full;
  /// Whose error names to give: 12 or 13.
  int runtime = 13;
  UnsavedFiles unsaved;

  [[nodiscard]] Experiment experiment() const { return parseExperiment(file, edits); }
  [[nodiscard]] Plan plan(const Experiment& parsed) const { return resolve(parsed, device, size); }
};

}  // namespace launchlab
