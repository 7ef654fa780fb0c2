#pragma once

#include "core/engine/run/baseline.h"
#include "core/engine/run/spot_check.h"

namespace launchlab::engine {

/// The steps from an experiment to a verdict, for a run, a sweep's points and the window alike. It holds what the
/// candidates of one experiment share, and any thread may call it. Its steps throw as an executor does.
class Pipeline {
 public:
  /// `asWritten` is the file whose outputs `expect = "baseline"` means.
  Pipeline(experiment::Setup setup, experiment::ExperimentFile asWritten);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  [[nodiscard]] const experiment::Setup& setup() const { return m_setup; }
  [[nodiscard]] const experiment::Experiment& experiment() const { return *m_experiment; }
  [[nodiscard]] const cuda::Sources& sources() const { return m_sources; }
  Baselines& baselines() { return m_baselines; }

  /// Works out the setup with further edits, to be run at this size.
  [[nodiscard]] Candidate prepare(Edits edits, experiment::ProblemSize size) const;
  /// Gives each of its sizes that lacks one a program.
  static void compile(Candidate& candidate, Executor& executor, const Control& control);
  /// The launch check of the full size, by the rules alone until it is compiled.
  [[nodiscard]] Result predict(const Candidate& candidate) const;
  /// Why the smaller size cannot stand in for the full one; empty when it can.
  std::string whySmallerMisleads(const Candidate& candidate);

  /// The candidate compiled, to be run at this size, or at the full one where the smaller would mislead.
  Candidate atSize(const Candidate& candidate, experiment::ProblemSize size, Executor& executor,
                   const Control& control);

  /// Starts the device and makes the candidate's data.
  void warmUp(const Candidate& candidate, const cuda::Device& device, Executor& executor, const Control& control);
  /// Runs a compiled candidate on a device of the setup's model, and turns its prediction into what happened.
  /// It returns the baseline that was chosen, if one was expected.
  std::optional<Baseline> execute(const Candidate& candidate, const cuda::Device& device, const RunOptions& options,
                                  Result& result, Executor& executor, const Control& control);
  /// What the simulator's checks find in a spread of a compiled candidate's blocks.
  SpotCheck spotCheck(const Candidate& candidate, SpotEffort effort, Executor& executor, const Control& control);

  /// The same for one that a GPU runs: at the full size, or at the smaller one where that is too large to hold.
  SpotCheck checkBesideGpu(const Candidate& candidate, SpotEffort effort, Executor& executor, const Control& control);
  /// Why a compiled candidate's launches take their time. Empty where that cannot be estimated quickly. It throws only
  /// when it is stopped.
  std::vector<Profile> profile(const Candidate& candidate, CacheState cache, Executor& executor,
                               const Control& control);

 private:
  [[nodiscard]] Variant variantAt(const experiment::Experiment& experiment, experiment::ProblemSize size) const;
  Job jobFor(const Variant& subject, const cuda::Device& device, const RunOptions& options);

  experiment::Setup m_setup;
  experiment::ExperimentFile m_asWritten;
  std::shared_ptr<const experiment::Experiment> m_experiment;
  cuda::Sources m_sources;
  DataFileCache m_dataFiles;
  Baselines m_baselines{m_setup, m_asWritten, m_sources, m_dataFiles};
};

/// The full size, unless the experiment has a smaller one and `estimatesInFull` fails with options that give up early.
inline experiment::ProblemSize sizeToEstimateAt(const experiment::Experiment& experiment, RunOptions options,
                                                const std::function<bool(const RunOptions&)>& estimatesInFull) {
  options.mode = EstimateOnly{.quickly = true};
  return experiment.simulatorParams.empty() || estimatesInFull(options) ? experiment::ProblemSize::Full
                                                                        : experiment::ProblemSize::Simulator;
}

}  // namespace launchlab::engine
