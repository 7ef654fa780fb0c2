#pragma once

#include "core/run/staged_run.h"

namespace launchlab {

/// Carries out jobs on a back end: stage, launch, verify, time. It keeps host data and baselines between them.
class Runner {
 public:
  explicit Runner(const Registry& registry) : m_data(registry) {}

  Execution execute(const Job& job, Backend& backend, const ProgressSink& report);

 private:
  class Verifier;
  using Outputs = std::map<std::string, std::shared_ptr<const Expected>>;

  void runBaseline(const Job& job, Backend& backend, const ProgressSink& report, Execution& execution);
  void runSubject(const Job& job, StagedRun& run, Backend& backend, const ProgressSink& report, Execution& execution);
  Outputs expectedOutputs(const Job& job, const ProgressSink& report, Execution& execution);

  HostData m_data;
  std::string m_identity;
  Leftovers m_leftovers;
  std::string m_baselineKey;
  Outputs m_baseline;
};

}  // namespace launchlab
