#pragma once

#include <memory>

#include "core/engine/run/executor.h"
#include "core/engine/sweep/sweep_result.h"
#include "core/experiment/check/setup.h"

namespace launchlab::engine {

struct SweepOptions {
  std::optional<int> launch;
  CacheState cache = CacheState::Warm;
  /// For one point. Zero means none.
  double timeoutSeconds = 10;
  /// With either budget, a search chooses the points. Zero means none.
  uint64_t budgetPoints = 0;
  double budgetSeconds = 0;
  uint64_t seed = 1;
  /// On the simulator, verify every point however long that takes.
  bool verifyAll = false;
  /// Look for races and the like in the baseline and the best point.
  bool checks = true;
  /// Work out why every point takes its time, and not only the best.
  bool profilesAll = false;
};

struct SweepRequest {
  /// A detected GPU is measured, and any other card estimated.
  experiment::Setup setup;
  /// The file whose outputs `expect = "baseline"` means.
  experiment::ExperimentFile asWritten;
  SweepOptions options;
  cuda::Environment environment;
  /// An unfinished sweep of the same experiment, whose points need not be tried again.
  std::optional<SweepResult> earlier;
  /// Further GPUs of the setup's model, which share the points.
  std::vector<cuda::Device> otherGpus;
};

/// Makes another place to compile or simulate in. It is called from several threads.
using ExecutorFactory = std::function<std::unique_ptr<Executor>()>;

/// Hears the result so far, on the sweep's thread, a few times a second at most.
using SweepObserver = std::function<void(const SweepResult&)>;

/// A point that fails is a row, and a stop keeps what was measured. It throws an InputError or UnsupportedError only
/// when the sweep as a whole cannot run, as when `earlier` is of another source or card.
SweepResult runSweep(const SweepRequest& request, Executor& executor, const ExecutorFactory& makeExecutor,
                     const Control& control, const SweepObserver& observer = {});

}  // namespace launchlab::engine
