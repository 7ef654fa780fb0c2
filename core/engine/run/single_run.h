#pragma once

#include "core/engine/run/pipeline.h"

namespace launchlab::engine {

/// One setup taken through the pipeline, with fixes and an estimate. It never throws: a problem is the result's status.
class SingleRun {
 public:
  /// `asWritten` is the file whose outputs `expect = "baseline"` means.
  SingleRun(experiment::Setup setup, experiment::ExperimentFile asWritten, RunOptions options)
      : m_setup(std::move(setup)), m_asWritten(std::move(asWritten)), m_options(std::move(options)) {}

  /// Resolves, compiles and checks. Only fixes are simulated.
  Result check(Executor& executor, const Control& control);
  /// The same, and then runs it. What passes on a GPU comes back at once, with its checks pending.
  Result start(Executor& executor, const Control& control);
  /// Makes the checks that are pending, if any are. It may have another executor.
  Result finish(Result result, Executor& executor, const Control& control);
  /// Once it has been checked or started.
  [[nodiscard]] const cuda::Sources& sources() const { return m_candidate.toRun().request.sources; }

 private:
  void judge(Result& result, Executor& executor, const Control& control);
  void run(Result& result, Executor& executor, const Control& control);
  void review(Result& result, Executor& executor, const Control& control);
  /// Says what the variables were where the first overrun happened.
  void addGuiltyValues(Result& result, Executor& executor, const Control& control);
  void checkBesideGpu(Result& result, Executor& executor, const Control& control);
  /// Of a run on a GPU that was timed.
  Result withProfiles(Result result, Executor& executor, const Control& control);
  Result estimate(Result predicted, Executor& executor, const Control& control);

  experiment::Setup m_setup;
  experiment::ExperimentFile m_asWritten;
  RunOptions m_options;
  std::optional<Pipeline> m_pipeline;
  Candidate m_candidate;
  std::optional<Baseline> m_baseline;
};

Result checkSetup(const experiment::Setup& setup, Executor& executor, const Control& control);

/// A run from start to finish.
Result runSetup(const experiment::Setup& setup, const experiment::ExperimentFile& asWritten, const RunOptions& options,
                Executor& executor, const Control& control);

/// The check of an experiment whose program is at hand, or failed to compile. Null means not compiled yet.
Result predictCompiled(const experiment::Setup& setup, const experiment::Experiment& experiment,
                       const experiment::Plan& plan, const cuda::Program* program);

}  // namespace launchlab::engine
