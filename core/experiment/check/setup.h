#pragma once

#include "core/experiment/resolve.h"
#include "core/experiment/sources.h"

namespace launchlab::experiment {

/// An experiment, the changes made to it, and the card that it is meant for.
struct Setup {
  ExperimentFile file;
  Edits edits;
  cuda::Device device;
  /// Whose error names to give: 12 or 13.
  int runtime = 13;
  UnsavedFiles unsaved;

  /// The same, with further edits after its own.
  [[nodiscard]] Setup with(const Edits& more) const {
    Setup changed = *this;
    changed.edits.insert(changed.edits.end(), more.begin(), more.end());
    return changed;
  }
  [[nodiscard]] Experiment experiment() const { return parseExperiment(file, edits); }
  /// At the full size, which is the one that is judged.
  [[nodiscard]] Plan plan(const Experiment& parsed) const { return resolve(parsed, device); }
};

}  // namespace launchlab::experiment
