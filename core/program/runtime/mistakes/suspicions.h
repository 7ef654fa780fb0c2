#pragma once

#include <set>

#include "core/program/runtime/context.h"

namespace launchlab::runtime {

/// What looks like a mistake but may be meant, until something else shows that it matters.
class Suspicions : public Part {
 public:
  explicit Suspicions(Context& context) : m_context(context) {}

  /// A warning, which becomes an error if the program fails.
  Recorder::FindingId warn(Finding finding);
  void confirm(Recorder::FindingId id);
  void confirmIfResultsAreFetched(Recorder::FindingId id) { m_confirmedByFetching.insert(id); }
  /// It is reported only if the program fails, and no error says why.
  void keepForFailure(Finding finding);

  void resultsWereFetched();
  void programFailed();
  /// Its output may yet say that it failed, so what was kept goes into the record, for judgeProgram.
  void programExitedWell();
  /// Reports the allocation that a finding follows from, where its source shows a mistake.
  void explain(const Finding& finding);

 private:
  void explainOverrun(const Finding& finding);
  void explainLostPointer();

  Context& m_context;
  std::set<Recorder::FindingId> m_warnings;
  std::set<Recorder::FindingId> m_confirmedByFetching;
  std::map<std::pair<std::string, std::optional<int>>, Finding> m_kept;
  std::set<const Site*> m_explained;
};

}  // namespace launchlab::runtime
