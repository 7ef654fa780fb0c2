#include "ui/views/correctness_view.h"

#include <QHeaderView>

#include "core/engine/run/interpret.h"
#include "core/report/verdict.h"
#include "ui/findings.h"
#include "ui/text.h"
#include "ui/views/correctness_charts.h"

namespace launchlab {
namespace {

QString summaryOf(const engine::OutputReport& output, const engine::Result& result) {
  const experiment::Comparison& counts = output.comparison;
  QStringList parts{commas(counts.right) + (output.isIndependent ? " right" : " the same")};
  for (const auto& [count, words] : {std::pair{counts.wrong, output.isIndependent ? " wrong" : " different"},
                                     {counts.unwritten, " never written"},
                                     {counts.unchecked, " not checked"}})
    if (count != 0) parts << commas(count) + words;
  if (counts.right + counts.wrong == 0) return parts.mid(1).join(", ");
  const experiment::Tolerance& tolerance = output.tolerance;
  const bool exact = tolerance.relative == 0 && tolerance.absolute == 0;
  return parts.join(", ") + (output.isIndependent ? "" : "; against " + qt(engine::referenceOf(output, result))) +
         (exact ? "; compared exactly" : QString("; rtol %1, atol %2").arg(tolerance.relative).arg(tolerance.absolute));
}

}  // namespace

CorrectnessView::CorrectnessView(const Subject& subject, const Runs& runs) : View(subject), m_runs(runs) {
  m_worst->setHeaderLabels({"Worst elements", "Got", "Expected"});
  m_worst->setRootIsDecorated(false);
  m_worst->header()->setSectionResizeMode(QHeaderView::Stretch);
  m_worst->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
  m_worst->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

  for (int i = 0; QWidget * part : std::initializer_list<QWidget*>{m_values, m_map, m_errors, m_worst}) {
    m_grid->addWidget(part, i / 2, i % 2);
    m_grid->setColumnStretch(i++ % 2, 1);
  }
  m_grid->setRowStretch(0, 3);
  m_grid->setRowStretch(1, 2);
  addCells(content(), {makeRow({m_outputs, {m_summary, 1}}), {m_grid, 1}});
  connect(m_map, &Plot::elementClicked, this, [this](int64_t element) {
    // Other views are of the simulator's size.
    const RunRecord* run = m_runs.latest();
    if (run != nullptr && run->result.origin == engine::Origin::Simulator && !m_check.isStale(*run))
      m_selection.point({.array = m_outputs->currentText().toStdString(), .element = element, .isChosen = true});
  });
  redrawOn(m_selection, &Selection::pointed);
  redrawOn(m_programs, &Programs::changed);
  redrawOn(*m_outputs, &QComboBox::activated);
  redrawOn(runs, &Runs::changed);
  redrawOn(m_check, &LiveCheck::checked);
}

QString CorrectnessView::redraw() {
  const RunRecord* run = m_runs.latest();
  if (run == nullptr && m_programs.scope() == Programs::Scope::Whole) return chooseLaunchHint;
  if (run == nullptr) return "Press Run to compare the kernel's output with what it should be.";
  const std::vector<engine::OutputReport>& outputs = run->result.execution.outputs;
  if (outputs.empty()) {
    const QString why = qt(report::verificationSummary(run->result));
    return why.isEmpty() ? "The last run gave no output. See why below, then run again." : why;
  }
  if (m_check.isStale(*run)) setStaleNotice(staleRunNotice);
  // The checks that follow a run can take outputs out of it.
  if (std::exchange(m_runShown, run->number) != run->number || m_outputs->count() != std::ssize(outputs))
    listOutputs(outputs);
  const engine::OutputReport& output = outputs.at(m_outputs->currentIndex());
  if (experiment::elementCount(output.shape) == 0) return "'" + qt(output.buffer) + "' has no elements.";
  if (outputs.size() == 1 && output.comparison.unchecked == experiment::elementCount(output.shape))
    return qt(report::verificationSummary(run->result));
  m_summary->setText(summaryOf(output, run->result));
  const bool hasValues = output.comparison.right + output.comparison.wrong != 0;
  m_values->setVisible(hasValues);
  m_errors->setVisible(hasValues);
  m_grid->setColumnStretch(0, hasValues ? 1 : 0);
  m_values->setChart(valuesChart(output));
  Chart states = statesChart(output);
  const Spot& spot = m_selection.spot();
  if (spot.isChosen && spot.array == output.buffer && spot.element && run->result.origin == engine::Origin::Simulator) {
    const QPointF place = states.raster.value_or(Raster{}).placeOf(*spot.element);
    states.series << Series{"Chosen", Series::Style::Halo, colors().warning, {place.x()}, {place.y()}};
  }
  m_map->setChart(std::move(states));
  m_errors->setChart(errorsChart(output));
  listWorst(output);
  return {};
}

void CorrectnessView::listOutputs(const std::vector<engine::OutputReport>& outputs) {
  const QString before = m_outputs->currentText();
  m_outputs->clear();
  for (const engine::OutputReport& output : outputs) m_outputs->addItem(markIcon(markOf(output)), qt(output.buffer));
  m_outputs->setCurrentText(before);
  const auto failed = std::find_if(outputs.begin(), outputs.end(),
                                   [](const engine::OutputReport& output) { return !output.comparison.passed(); });
  if (failed != outputs.end()) m_outputs->setCurrentIndex(static_cast<int>(failed - outputs.begin()));
}

void CorrectnessView::listWorst(const engine::OutputReport& output) {
  m_worst->clear();
  const Mark agrees = output.isIndependent ? Mark::Good : Mark::Same;
  for (const experiment::ComparedElement& element : output.comparison.worst) {
    auto* row = new QTreeWidgetItem(
        m_worst, {qt(experiment::formatIndex(output.shape, element.index) + element.field),
                  element.state == experiment::ElementState::Unwritten ? "never written" : qt(element.gotText),
                  qt(element.wantText)});
    row->setIcon(0, markIcon(element.state == experiment::ElementState::Right ? agrees : Mark::Bad));
    for (const int column : {1, 2}) row->setToolTip(column, row->text(column));
  }
  if (output.comparison.worst.empty())
    (new QTreeWidgetItem(m_worst, {"None: every checked element is exact."}))->setFirstColumnSpanned(true);
}

}  // namespace launchlab
