#pragma once

#include "core/run/verifier.h"

namespace launchlab {

/// The variant's own program, or else a newly compiled one. Throws an InputError unless it suits the launches.
Program programOf(const Variant& variant);

/// Carries out jobs on a back end: stage, launch, verify, time. It keeps baselines between them.
class Runner {
 public:
  explicit Runner(HostData& data) : m_data(data) {}

  /// The host data must already be in use for the job's plan. `resident` is for a trial on a GPU.
  Execution execute(const Job& job, Backend& backend, const ProgressSink& report, ResidentMemory* resident = nullptr);

 private:
  /// What one job runs on.
  struct Bench {
    Backend& backend;
    const ProgressSink& report;
    ResidentMemory* resident;
  };

  Execution attempt(const Job& job, const Program& program, const Bench& bench);
  void runBaseline(const Job& job, const Bench& bench, Execution& execution);
  void runSubject(const Job& job, StagedRun& run, const Bench& bench, Execution& execution);
  ExpectedOutputs expectedOutputs(const Job& job, const ProgressSink& report, Execution& execution);

  HostData& m_data;
  std::string m_identity;
  Leftovers m_leftovers;
  std::string m_baselineKey;
  /// The generated data that the baseline was given, which follows the subject's parameters.
  std::vector<std::shared_ptr<const Array>> m_baselineInputs;
  ExpectedOutputs m_baseline;
};

}  // namespace launchlab
