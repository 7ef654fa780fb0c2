#pragma once

#include "core/engine/run/pipeline.h"

namespace launchlab::engine {

/// Tries a run's fixes on the simulator, so that one is offered only if it changes the outcome and stays in bounds.
class FixTrials {
 public:
  FixTrials(Pipeline& pipeline, const Candidate& candidate, const RunOptions& options, Executor& executor,
            const Control& control)
      : m_pipeline(pipeline), m_candidate(candidate), m_options(options), m_executor(executor), m_control(control) {}

  /// Also settles whether the grid is too small, or what it leaves is spare room.
  void review(Result& result);

 private:
  enum class Outcome : uint8_t { Helps, ChangesNothing, Overruns };

  void dropOverrunningFixes(Finding& finding);
  void reviewUnwritten(Finding& finding, Result& result);
  [[nodiscard]] bool mayLeaveWorkUndone(const Result& result) const;
  void reviewCoverage(Result& result);
  void reviewShortGrid(Finding& finding);
  [[nodiscard]] Fix coveringGrid(const experiment::LaunchPlan& launch, uint64_t elements,
                                 const std::string& buffer) const;
  std::optional<Candidate> launchable(const Fix& fix, experiment::ProblemSize size);
  std::optional<Finding> overrunIn(const Candidate& fixed);
  /// `stillFails` judges a run with the fix.
  Outcome tryOut(const Fix& fix, const std::function<bool(const Result&)>& stillFails);

  Pipeline& m_pipeline;
  const Candidate& m_candidate;
  const RunOptions& m_options;
  Executor& m_executor;
  const Control& m_control;
};

}  // namespace launchlab::engine
