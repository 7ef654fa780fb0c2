#pragma once

#include <memory>

#include "core/engine/run/job.h"
#include "core/experiment/check/setup.h"

namespace launchlab::engine {

/// One configuration of an experiment, worked out: a run's, a sweep point's, or that of a fix on trial.
struct Candidate {
  /// Beyond the setup's own.
  Edits edits;
  std::shared_ptr<const experiment::Experiment> experiment;
  /// The launch that is judged, whatever size runs.
  Variant full;
  /// What runs in its place at the [simulator] size; absent when the full size runs.
  std::optional<Variant> smaller;

  [[nodiscard]] const Variant& toRun() const { return smaller ? *smaller : full; }
  [[nodiscard]] experiment::ProblemSize size() const {
    return smaller ? experiment::ProblemSize::Simulator : experiment::ProblemSize::Full;
  }
};

}  // namespace launchlab::engine
