#pragma once

#include <QSplitter>
#include <QTreeWidget>

#include "core/program/watch/trace.h"
#include "ui/views/view.h"

namespace launchlab {

/// A watched program's failed calls and launches, with their findings. Choosing a launch loads it into the controls.
class WatchView : public View {
 public:
  struct Host {
    /// Opens an experiment, and leaves this view in front.
    std::function<void(const experiment::ExperimentFile&)> open;
    /// The controls and the verdict are put away while the chosen row has no launch, since they are about another.
    std::function<void(bool)> showControls;
  };

  WatchView(const Subject& subject, Machine& machine, Host host);

  /// Starts on its gravest row.
  void load(program::Trace trace);

 protected:
  QString redraw() override;
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  struct Row {
    /// Places in the trace's lists.
    std::optional<size_t> incident;
    std::optional<size_t> launch;
    Findings findings;
  };

  void listRows();
  void addRow(Row row);
  [[nodiscard]] const Row* chosenRow() const;
  void loadChosenLaunch();
  void followOpening();
  void addFinding(const Finding& finding);

  Machine& m_machine;
  Host m_host;
  program::Trace m_trace;
  engine::Result m_result;
  std::vector<Row> m_rows;
  /// The window's own, while a trace's stands in for it.
  std::optional<int> m_ownRuntime;
  QLabel* m_headline = named("Trace verdict", selectable(makeLabel({}, LabelStyle::Bold)));
  QLabel* m_summary = named("Trace summary", selectable(makeLabel({}, LabelStyle::Muted)));
  QSplitter* m_halves = new QSplitter(Qt::Vertical);
  QTreeWidget* m_table = named("Watched calls", new QTreeWidget);
  QBoxLayout* m_findings = makeColumn({});
};

}  // namespace launchlab
