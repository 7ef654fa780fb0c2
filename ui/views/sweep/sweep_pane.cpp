#include "ui/views/sweep/sweep_pane.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QPlainTextEdit>
#include <QStandardItemModel>

#include "ui/model/symptoms.h"
#include "ui/plots/plot.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/sweep/compare_bar.h"
#include "ui/views/sweep/sweep_charts.h"
#include "ui/views/sweep/sweep_dialog.h"
#include "ui/views/sweep/sweep_table_view.h"
#include "ui/views/sweep/sweep_words.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"

namespace launchlab {

SweepPane::SweepPane(Workbench& bench, FileActions& files, std::function<void()> redrawSoon)
    : m_bench(bench),
      m_sweeper(bench.sweeper()),
      m_presentation(new QComboBox),
      m_across(new QComboBox),
      m_up(new QComboBox),
      m_against(new QLabel("over")),
      m_and(new QLabel("and")),
      m_summary(makeLabel({}, LabelStyle::Bold)),
      m_resume(makeButton("Resume", "Try the points that this sweep has not")),
      m_useBest(makeButton("Use the best", "Put the best point in the controls, and show its launch as code")),
      m_save(makeButton("Save…", "Save the sweep to reopen it, or export it as CSV or T4")),
      m_codeRow(new QWidget),
      m_code(new QPlainTextEdit),
      m_plot(new Plot("Sweep plot")),
      m_table(new SweepTableView([this](size_t point) { load(point); })),
      m_warnings(makeLabel()),
      m_origin(makeLabel({}, LabelStyle::Muted)),
      m_compare(new CompareBar(m_sweeper, files)) {
  m_presentation->addItems({"Curve", "Heat map", "Occupancy", "Table"});
  for (const auto& [chooser, name] :
       {std::pair{m_presentation, "Show the sweep as"}, {m_across, "Sweep across"}, {m_up, "Sweep up"}}) {
    chooser->setAccessibleName(name);
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    chooser->setMinimumWidth(60);  // a long name must not widen the window
    connect(chooser, &QComboBox::activated, this, redrawSoon);
  }
  m_summary->setAccessibleName("Sweep summary");
  m_warnings->setAccessibleName("Sweep warnings");
  m_origin->setAccessibleName("Sweep origin");
  buildCodeRow();

  for (QWidget* widget : std::initializer_list<QWidget*>{m_presentation, m_against, m_across, m_and, m_up})
    controls()->addWidget(widget);
  controls()->addStretch();
  auto* heading = new QHBoxLayout;
  heading->setSpacing(6);
  heading->addWidget(m_summary, 1);
  heading->addWidget(m_resume);
  heading->addWidget(m_useBest);
  body()->setSpacing(2);
  body()->addLayout(heading);
  body()->addWidget(m_codeRow);
  body()->addWidget(m_plot, 1);
  body()->addWidget(m_table, 1);
  body()->addWidget(m_warnings);
  body()->addWidget(m_origin);
  QPushButton* settings = makeButton("Settings…", "Choose what to sweep, and a budget");
  footer()->addWidget(m_compare, 1);
  footer()->addStretch();
  footer()->addWidget(settings);
  footer()->addWidget(m_save);

  connect(settings, &QPushButton::clicked, this, [this] { showSweepSettings(m_bench, window()); });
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
  m_code->setAccessibleName("Best launch as code");
  m_code->setReadOnly(true);
  m_code->document()->setDocumentMargin(2);
  QPushButton* copy = makeButton("Copy the launch", "Copy the best launch as CUDA C++");
  auto* row = new QHBoxLayout(m_codeRow);
  row->setContentsMargins({});
  row->addWidget(m_code, 1);
  row->addWidget(copy, 0, Qt::AlignTop);
  connect(copy, &QPushButton::clicked, this, [this] { QGuiApplication::clipboard()->setText(qt(m_drawn->bestCode)); });
}

void SweepPane::showCode(const QString& code) {
  m_code->setFont(codeFont());
  m_code->setFixedHeight((m_code->fontMetrics().lineSpacing() * 3) + 6);
  if (code == m_code->toPlainText()) return;
  m_code->setPlainText(code);
  m_code->moveCursor(QTextCursor::End);  // the launch comes after its defines
}

void SweepPane::load(size_t point) { m_sweeper.load(m_drawn->points.at(point).values); }

void SweepPane::useTheBest() {
  if (m_sweeper.shown() == nullptr || !m_drawn->best) return;
  m_codeFor = m_sweeper.shown()->number;
  load(*m_drawn->best);
}

void SweepPane::enable(Presentation presentation, bool enabled) {
  static_cast<QStandardItemModel*>(m_presentation->model())->item(static_cast<int>(presentation))->setEnabled(enabled);
}

void SweepPane::offerAxes(const SweepRecord& record) {
  QStringList names;
  for (const SweepAxis& axis : record.result->axes) names << qt(axis.name);
  QStringList offered;
  for (int i = 0; i < m_across->count(); ++i) offered << m_across->itemText(i);
  if (names != offered) {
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
  const SweepResult& sweep = scene.sweep();
  m_summary->setText(sweepSummary(sweep));
  showCode(qt(sweep.bestCode));
  const bool holdsBest = scene.loaded == sweep.best || !m_sweeper.canLoad();
  m_codeRow->setVisible(m_codeFor == scene.layers[0].number && holdsBest && !sweep.bestCode.empty());

  QStringList origins{sweepTally(sweep) + " " + originText(sweep, true)};
  for (const SweepRecord& layer : std::span(scene.layers).subspan(1))
    origins << qt(layer.label) + ": " + originText(*layer.result, false) + " " + differenceText(*layer.result, sweep);
  m_origin->setText(origins.join('\n'));
  QStringList details{qt(sweep.title), qt(sweep.date), "Source " + qt(sweep.origin.sourceHash)};
  for (const auto& [name, value] : sweep.parameters) details << qt(name + " = " + formatScalar(value));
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
  m_compare->setHidden(m_bench.diagnosisHidden());  // it names other scenarios
  m_compare->refresh();
  m_save->setEnabled(record != nullptr);
  if (record == nullptr && m_sweeper.isSweeping()) return "Starting the sweep…";
  if (record == nullptr && !m_sweeper.problem().empty()) return qt(m_sweeper.problem());
  if (record == nullptr) return "Press Sweep to try many configurations and find the fastest.";

  SweepScene scene{m_sweeper.overlays(), m_sweeper.loadedPoint(), m_compare->isRelative()};
  scene.layers.insert(scene.layers.begin(), *record);
  const bool hidden = m_bench.diagnosisHidden();
  if (hidden)
    for (SweepRecord& layer : scene.layers) layer.result = std::make_shared<SweepResult>(symptomsOf(*layer.result));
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
