#pragma once

#include "core/engine/run/staged_run.h"

namespace launchlab::engine {

/// By buffer name.
using ExpectedOutputs = std::map<std::string, std::shared_ptr<const experiment::Expected>>;

/// Compares what a run left on the device with what was expected. A run with resident memory is compared on the
/// device, which gives counts only; the host looks closer at anything that fails there.
class Verifier {
 public:
  Verifier(const experiment::Plan& plan, StagedRun& run, ExpectedOutputs expected, ProgressSink report)
      : m_plan(plan), m_run(run), m_expected(std::move(expected)), m_report(std::move(report)) {}

  /// May run the launches again, to tell a narrow element that equals the poison from one that was never written.
  std::vector<OutputReport> verifyFirstPass(Transfer* download = nullptr);
  std::vector<OutputReport> verifyRepeat();

 private:
  using Arrays = std::map<std::string, experiment::Array>;

  Arrays downloadAll(Transfer* tally = nullptr);
  [[nodiscard]] OutputReport reportOn(const experiment::BufferPlan& buffer) const;
  [[nodiscard]] std::vector<OutputReport> compareAll(const Arrays& outputs, const Arrays& secondRun) const;
  std::optional<std::vector<OutputReport>> passOnDevice();

  const experiment::Plan& m_plan;
  StagedRun& m_run;
  ExpectedOutputs m_expected;
  ProgressSink m_report;
};

/// Whether verifying this run may launch it again, and so needs its inputs to be remembered.
bool mayVerifyTwice(const experiment::Plan& plan, const StagedRun& run);

bool allPassed(const std::vector<OutputReport>& outputs);

}  // namespace launchlab::engine
