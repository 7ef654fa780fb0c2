#pragma once

#include <QScrollArea>

#include "ui/model/subject.h"
#include "ui/model/sweeper.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

/// What will happen, or what did: one sentence, then each finding with its fixes.
class VerdictPanel : public QScrollArea {
 public:
  VerdictPanel(const Subject& subject, Runs& runs, const Runner& runner, const Sweeper& sweeper);

  /// On a projector, the room goes to the finding and its fix.
  void setPresenting(bool presenting);

 private:
  void refresh();
  void addNextStep(const engine::Result& result);
  void addFinding(const Finding& finding, bool nameTheKernel);
  void addFindings(const engine::Result& result);
  [[nodiscard]] QLayout* makeFixes(const std::vector<Fix>& fixes);
  /// Buttons that go to a finding's line and its element, or else to the view that shows it.
  [[nodiscard]] QLayout* makeLinks(const Finding& finding);
  void stepIntoLaunch(Finding finding);
  [[nodiscard]] QString explanation(const engine::Result& result) const;
  /// Why a verdict is only a prediction, and what would tell more.
  [[nodiscard]] QString aboutPrediction(const engine::Result& result) const;

  Documents& m_documents;
  const LiveCheck& m_check;
  CurrentVerdict& m_verdict;
  Selection& m_selection;
  const Programs& m_programs;
  const ProgramRuns& m_programRuns;
  ProgramLaunches& m_launches;
  SourceEditor& m_editor;
  Runs& m_runs;
  const Runner& m_runner;
  const Sweeper& m_sweeper;
  bool m_presenting = false;
  QLabel* m_icon = named("Verdict's mark", new QLabel);
  QLabel* m_headline = named("Verdict", makeLabel("Looking for GPUs…", LabelStyle::Bold));
  QLabel* m_explanation = named("Explanation", selectable(makeLabel({}, LabelStyle::Muted)));
  QBoxLayout* m_findings = makeColumn({});
};

}  // namespace launchlab
