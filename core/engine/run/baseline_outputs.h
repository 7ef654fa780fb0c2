#pragma once

#include "core/engine/run/verifier.h"

namespace launchlab::engine {

/// Runs a job's baseline, and keeps what it gave for the next job that has the same one.
class BaselineOutputs {
 public:
  explicit BaselineOutputs(HostData& data) : m_data(data) {}

  /// When the baseline fails there are no outputs, and the execution says why.
  void follow(const Job& job, const Bench& bench, Execution& execution);
  [[nodiscard]] const ExpectedOutputs& outputs() const { return m_outputs; }

  /// Once for each baseline, before it convicts: finds the elements that it never wrote, and how far rounding moves
  /// the rest. False when that changed nothing.
  bool lookCloser(const Job& job, const Bench& bench, Execution& execution);

 private:
  void collect(const Job& job, StagedRun& run, const Bench& bench, Execution& execution);
  bool findUntouched(const experiment::Plan& plan, StagedRun& run);
  bool measureNoise(const experiment::Plan& plan, StagedRun& run);

  HostData& m_data;
  std::string m_key;
  /// The generated data that the baseline was given, which follows the subject's parameters.
  std::vector<std::shared_ptr<const experiment::Array>> m_inputs;
  cuda::Program m_program;
  ExpectedOutputs m_outputs;
  bool m_lookedCloser = false;
};

}  // namespace launchlab::engine
