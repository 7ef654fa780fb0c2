#include "ui/views/sweep/sweep_pane.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QStandardItemModel>

#include "ui/model/symptoms.h"
#include "ui/text.h"
#include "ui/views/sweep/compare_bar.h"
#include "ui/views/sweep/sweep_charts.h"
#include "ui/views/sweep/sweep_dialog.h"
#include "ui/views/sweep/sweep_table_view.h"
#include "ui/views/sweep/sweep_words.h"

namespace launchlab {

SweepPane::SweepPane(const Subject& subject, Sweeper& sweeper, FileActions& files, std::function<void()> redrawSoon)
    : m_verdict(subject.verdict),
      m_editor(subject.editor),
      m_sweeper(sweeper),
      m_table(new SweepTableView([this](size_t point) { load(point); })),
      m_compare(new CompareBar(sweeper, files)) {
  for (QComboBox* chooser : {m_presentation, m_across, m_up}) {
    chooser->setMinimumWidth(60);  // a long name must not widen the window
    connect(chooser, &QComboBox::activated, this, redrawSoon);
  }
  buildCodeRow();
  addCells(controls(), {m_presentation, m_against, m_across, m_and, m_up, spring()});
  body()->setSpacing(2);
  addCells(
      body(),
      {makeRow({{m_summary, 1}, m_resume, m_useBest}, 6), m_codeRow, {m_plot, 1}, {m_table, 1}, m_warnings, m_origin});
  QPushButton* settings = makeButton("Settings…", "Choose what to sweep, and a budget",
                                     [this, subject] { showSweepSettings(subject.documents, m_sweeper, window()); });
  addCells(footer(), {{m_compare, 1}, spring(), settings, m_save});

  connect(m_save, &QPushButton::clicked, this, [&files] { files.saveSweep(); });
  connect(m_resume, &QPushButton::clicked, &m_sweeper, &Sweeper::resume);
  connect(m_useBest, &QPushButton::clicked, this, &SweepPane::useTheBest);
  connect(m_compare, &CompareBar::relativeChanged, this, std::move(redrawSoon));
  connect(m_plot, &Plot::pointClicked, this, &SweepPane::load);
  connect(m_plot, &Plot::cellClicked, this, [this](int column, int row) {
    if (const auto point = m_cellPoints.at((row * m_plot->chart().map->columns) + column)) load(*point);
  });
}

void SweepPane::buildCodeRow() {
  m_code->setReadOnly(true);
  m_code->document()->setDocumentMargin(2);
  QPushButton* copy = makeButton("Copy the launch", "Copy the best launch as CUDA C++",
                                 [this] { QGuiApplication::clipboard()->setText(qt(m_drawn->bestCode)); });
  layOut(m_codeRow, makeRow({{m_code, 1}, {copy, 0, Qt::AlignTop}}));
}

void SweepPane::showCode(const QString& code) {
  m_code->setFont(codeFont());
  m_code->setFixedHeight((m_code->fontMetrics().lineSpacing() * 3) + 6);
  if (code == m_code->toPlainText()) return;
  m_code->setPlainText(code);
  m_code->moveCursor(QTextCursor::End);  // the launch comes after its defines
}

void SweepPane::present(const QString& name) {
  const int row = m_presentation->findText(name, Qt::MatchFixedString);
  if (m_presentation->model()->index(row, 0).flags().testFlag(Qt::ItemIsEnabled)) m_presentation->setCurrentIndex(row);
}

void SweepPane::load(size_t point) { m_sweeper.load(m_drawn->points.at(point).values); }

void SweepPane::useTheBest() {
  if (m_sweeper.shown() == nullptr || !m_drawn->best) return;
  m_codeFor = m_sweeper.shown()->number;
  m_editor.carryIntoSource([this] { load(*m_drawn->best); });
}

void SweepPane::enable(Presentation presentation, bool enabled) {
  static_cast<QStandardItemModel*>(m_presentation->model())->item(static_cast<int>(presentation))->setEnabled(enabled);
}

void SweepPane::offerAxes(const SweepRecord& record) {
  QStringList names;
  for (const engine::SweepAxis& axis : record.result->axes) names << qt(axis.name);
  if (std::exchange(m_axes, names) != names) {
    for (QComboBox* chooser : {m_across, m_up}) {
      chooser->clear();
      chooser->addItems(names);
    }
    // A map needs two axes, and it is the clearest picture of them.
    enable(Presentation::HeatMap, names.size() > 1);
    enable(Presentation::Curve, !names.isEmpty());
    const Presentation clearest = names.size() > 1 ? Presentation::HeatMap : Presentation::Curve;
    m_presentation->setCurrentIndex(static_cast<int>(names.isEmpty() ? Presentation::Table : clearest));
  }
  if (names.size() > 1 && m_up->currentIndex() == m_across->currentIndex())
    m_up->setCurrentIndex((m_up->currentIndex() + 1) % m_up->count());
}

void SweepPane::drawPlot(const SweepScene& scene, Presentation presentation) {
  const std::string across = m_across->currentText().toStdString();
  if (presentation != Presentation::HeatMap)
    return m_plot->setChart(presentation == Presentation::Curve ? sweepCurve(scene, across) : sweepOccupancy(scene));
  SweepMap map = sweepMap(scene, across, m_up->currentText().toStdString());
  m_cellPoints = std::move(map.points);
  m_plot->setChart(std::move(map.chart));
}

void SweepPane::describe(const SweepScene& scene) {
  const engine::SweepResult& sweep = scene.sweep();
  m_summary->setText(sweepSummary(sweep));
  showCode(qt(sweep.bestCode));
  const bool holdsBest = scene.loaded == sweep.best || !m_sweeper.canLoad();
  m_codeRow->setVisible(m_codeFor == scene.layers[0].number && holdsBest && !sweep.bestCode.empty());

  QStringList origins{sweepTally(sweep) + " " + originText(sweep, true)};
  for (const SweepRecord& layer : std::span(scene.layers).subspan(1))
    origins << qt(layer.label) + ": " + originText(*layer.result, false) + " " + differenceText(*layer.result, sweep);
  m_origin->setText(origins.join('\n'));
  QStringList details{qt(sweep.title), qt(sweep.date), "Source " + qt(sweep.origin.sourceHash)};
  for (const auto& [name, value] : sweep.parameters) details << qt(name + " = " + experiment::formatScalar(value));
  m_origin->setToolTip(plainToolTip(details.join('\n')));

  QStringList warnings{qt(m_sweeper.problem())};
  if (!m_sweeper.canLoad())
    warnings << QString(scene.layers[0].experiment.empty() ? "%1 was not found, so its points cannot be loaded."
                                                           : "Open %1 to load its points.")
                    .arg(qt(sweep.experiment));
  for (const std::string& warning : sweep.warnings) warnings << qt(warning);
  warnings.removeAll("");
  m_warnings->setText("⚠ " + warnings.join(' '));
  m_warnings->setVisible(!warnings.isEmpty());
  if (const std::string change = m_sweeper.whatChanged(); !change.empty())
    setStaleNotice("Stale: " + qt(change) + " changed since this sweep. Press Sweep.");
}

QString SweepPane::redraw() {
  const SweepRecord* record = m_sweeper.shown();
  m_compare->setHidden(m_verdict.hidesDiagnosis());  // it names other scenarios
  m_compare->refresh();
  m_save->setEnabled(record != nullptr);
  if (record == nullptr && m_sweeper.isSweeping()) return "Starting the sweep…";
  if (record == nullptr && !m_sweeper.problem().empty()) return qt(m_sweeper.problem());
  if (record == nullptr) return "Press Sweep to try many configurations and find the fastest.";

  SweepScene scene{m_sweeper.overlays(), m_sweeper.loadedPoint(), m_compare->isRelative()};
  scene.layers.insert(scene.layers.begin(), *record);
  const bool hidden = m_verdict.hidesDiagnosis();
  if (hidden)
    for (SweepRecord& layer : scene.layers)
      layer.result = std::make_shared<engine::SweepResult>(symptomsOf(*layer.result));
  m_drawn = scene.layers[0].result;
  offerAxes(*record);
  enable(Presentation::Occupancy, !hidden);
  if (hidden && m_presentation->currentIndex() == static_cast<int>(Presentation::Occupancy))
    m_presentation->setCurrentIndex(static_cast<int>(Presentation::Table));
  const auto presentation = static_cast<Presentation>(m_presentation->currentIndex());
  for (QWidget* widget : std::initializer_list<QWidget*>{m_against, m_across})
    widget->setVisible(presentation <= Presentation::HeatMap);
  for (QWidget* widget : std::initializer_list<QWidget*>{m_and, m_up})
    widget->setVisible(presentation == Presentation::HeatMap);
  m_resume->setVisible(m_sweeper.canResume());
  m_useBest->setEnabled(m_drawn->best.has_value());
  m_plot->setVisible(presentation != Presentation::Table);
  m_table->setVisible(presentation == Presentation::Table);
  describe(scene);
  if (presentation == Presentation::Table)
    m_table->display(scene);
  else
    drawPlot(scene, presentation);
  return {};
}

}  // namespace launchlab
