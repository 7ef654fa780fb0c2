#pragma once

#include "core/engine/run/baseline_outputs.h"

namespace launchlab::engine {

/// The variant's own program, or else a newly compiled one. Throws an InputError unless it suits the launches.
cuda::Program programOf(const Variant& variant);

/// Makes the job's launches once, for what the back end sees in them. Nothing is compared or kept.
Execution observeLaunches(const Job& job, HostData& data, Backend& backend, const ProgressSink& report);

/// Carries out jobs on a back end: stage, launch, verify, time. It keeps baselines between them.
class Runner {
 public:
  explicit Runner(HostData& data) : m_data(data), m_baseline(data) {}

  /// The host data must already be in use for the job's plan. `resident` is for a trial on a GPU.
  Execution execute(const Job& job, Backend& backend, const ProgressSink& report, ResidentMemory* resident = nullptr);

 private:
  Execution attempt(const Job& job, const cuda::Program& program, const Bench& bench);
  void runSubject(const Job& job, const cuda::Program& program, StagedRun& run, const Bench& bench,
                  Execution& execution);
  ExpectedOutputs expectedOutputs(const Job& job, const ProgressSink& report, Execution& execution);

  HostData& m_data;
  std::string m_identity;
  Leftovers m_leftovers;
  /// What they will be after the job in hand, which may take several attempts.
  Leftovers m_nextLeftovers;
  BaselineOutputs m_baseline;
};

}  // namespace launchlab::engine
