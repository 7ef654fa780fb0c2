#include "ui/views/data/data_view.h"

#include <QScrollBar>

#include "core/base/memory_units.h"
#include "core/report/verdict.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets/number_grid.h"

namespace launchlab {

DataView::DataView(const Subject& subject, BufferViewer& viewer)
    : View(subject), m_viewer(viewer), m_panes{makePane("Values"), makePane("Expected"), makePane("Difference")} {
  markTelling();
  addCells(content(), {makeRow({m_buffers, m_channels, m_form, spring()}), m_status, {m_sides, 1}});
  for (const Pane& leader : m_panes)
    for (const Pane& follower : m_panes)
      for (const auto bar : {&QTableView::verticalScrollBar, &QTableView::horizontalScrollBar})
        connect((leader.table->*bar)(), &QScrollBar::valueChanged, (follower.table->*bar)(), &QScrollBar::setValue);

  connect(m_buffers, &QComboBox::activated, this, [this] {
    m_buffer = m_buffers->currentText().toStdString();
    followChange();
  });
  connect(m_form, &QComboBox::activated, this, [this] { choosePlot(m_form->currentText()); });
  redrawOn(*m_channels, &QComboBox::activated);
  connect(&m_viewer, &BufferViewer::answered, this, &View::redrawNow);
  connect(&m_verdict, &CurrentVerdict::changed, this, &DataView::followChange);
  connect(&m_selection, &Selection::pointed, this, [this] {
    const Spot& spot = m_selection.spot();
    if (!spot.isChosen) return;
    if (m_check.plan() && m_check.plan()->findBuffer(spot.array) != nullptr) m_buffer = spot.array;
    followChange();
  });
  connect(&m_documents, &Documents::opening, this, [this] {
    m_buffer.clear();
    m_choseForm = false;
  });
}

DataView::Pane DataView::makePane(const QString& name) {
  Pane pane{new QWidget, makeLabel({}, LabelStyle::Bold), named(name + " as numbers", new QTableView),
            new NumbersModel(this), new Plot(name + " as a picture")};
  pane.table->setModel(pane.numbers);
  makeGridOfNumbers(*pane.table);
  pane.table->setSelectionMode(QAbstractItemView::SingleSelection);
  layOut(pane.box, makeColumn({pane.title, {pane.table, 1}, {pane.plot, 1}}, 2));
  pane.box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  m_sides->addWidget(pane.box, 1);
  connect(pane.table, &QTableView::clicked, this,
          [this, numbers = pane.numbers](const QModelIndex& index) { chooseCell(numbers->cellAt(index)); });
  connect(pane.plot, &Plot::elementClicked, this, &DataView::chooseCell);
  connect(pane.plot, &Plot::pointClicked, this, &DataView::chooseCell);
  return pane;
}

void DataView::choosePlot(const QString& plot) {
  const int row = m_form->findText(plot, Qt::MatchFixedString);
  m_choseForm = row >= 0;
  if (m_choseForm) m_form->setCurrentIndex(row);
  redrawSoon();
}

void DataView::chooseCell(uint64_t cell) {
  if (!m_contents || cell >= m_contents->count()) return;
  m_selection.point({.array = m_contents->name(),
                     .element = m_contents->elementOf(cell, m_channels->currentIndex()),
                     .isChosen = true});
}

std::optional<uint64_t> DataView::chosenCell() const {
  const Spot& spot = m_selection.spot();
  if (spot.array != m_buffer || !spot.element || m_contents->cellOf(*spot.element) >= m_contents->count())
    return std::nullopt;
  return m_contents->cellOf(*spot.element);
}

void DataView::showEvent(QShowEvent* event) {
  followChange();
  View::showEvent(event);
}

void DataView::followChange() {
  redrawSoon();
  const std::optional<experiment::Plan>& plan = m_check.plan();
  if (!isVisible() || !plan || plan->buffers.empty() || m_check.isOutOfDate() || m_check.isCompiling() ||
      m_programs.lacksDraft())
    return;
  if (plan->findBuffer(m_buffer) == nullptr) {
    // An output usually comes after the inputs.
    m_buffer = plan->buffers.back().name;
    if (const experiment::LaunchPlan* launch = plan->findLaunch(m_selection.launchIndex()))
      for (const std::string& name : launch->buffers())
        if (plan->comparedBuffers().contains(name)) m_buffer = name;
  }
  m_viewer.request(m_buffer);
}

QString DataView::redraw() {
  const std::optional<experiment::Plan>& plan = m_check.plan();
  if (!plan || m_check.isOutOfDate()) return "Mend the problem below to see the data.";
  if (plan->buffers.empty()) return "This experiment has no buffers.";
  Choices buffers;
  for (const experiment::BufferPlan& buffer : plan->buffers) buffers.emplace_back(qt(buffer.name), qt(buffer.name));
  offer(m_buffers, buffers, qt(m_buffer));
  const BufferViewer::Answer* answer = m_viewer.answerFor(m_buffer);
  m_contents = answer != nullptr && answer->contents && answer->contents->count() != 0 ? answer->contents : nullptr;
  m_channels->setVisible(m_contents && m_contents->channels().size() > 1);
  if (!m_contents) {
    for (const Pane& pane : m_panes) pane.box->hide();
    if (answer == nullptr)
      m_status->setText("Simulating…");
    else if (answer->contents || answer->run.result.status >= engine::Status::WrongResult)
      m_status->setText("Only a buffer that is not empty, and has at most " + qt(formatBytes(engine::mostShownBytes)) +
                        ", is shown, and only once every block has been simulated.");
    else
      m_status->setText("There is no data to show. " + qt(report::headline(answer->run.result)) + ".");
    return {};
  }
  Choices channels;
  for (const std::string& channel : m_contents->channels()) channels.emplace_back(qt(channel), qt(channel));
  offer(m_channels, channels, m_channels->currentData());
  m_channels->setCurrentIndex(std::max(m_channels->currentIndex(), 0));
  if (!m_choseForm)
    m_form->setCurrentIndex(static_cast<int>(ElementLayout(m_contents->shape()).isWrapped ? Form::Curve : Form::Image));
  const auto form = static_cast<Form>(m_form->currentIndex());
  m_sides->setDirection(form == Form::Curve ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
  for (size_t side = 0; side < m_panes.size(); ++side)
    showPane(m_panes.at(side),
             {m_contents, static_cast<BufferContents::Side>(side), static_cast<size_t>(m_channels->currentIndex())},
             form);
  const std::optional<uint64_t> cell = chosenCell();
  m_status->setText(
      QString("%1 %2 after the last launch, simulated%3. %4 %5")
          .arg(qt(m_buffer), qt(experiment::formatShape(m_contents->shape())),
               answer->run.result.smallerSize.empty() ? "" : " at a smaller size",
               m_contents->referenceName().empty() ? "No right answer is known for it."
                                                   : "Expected: " + qt(m_contents->referenceName()) + ".",
               cell ? DataSlice{m_contents, {}, static_cast<size_t>(m_channels->currentIndex())}.describe(*cell) : "")
          .trimmed());
  return {};
}

void DataView::showPane(Pane& pane, const DataSlice& slice, Form form) {
  const bool hasReference = !slice.contents->referenceName().empty();
  // One curve is drawn over the other.
  const bool isOverlaid = form == Form::Curve && slice.side == BufferContents::Side::Reference;
  pane.box->setVisible(slice.side == BufferContents::Side::Values || (hasReference && !isOverlaid));
  if (pane.box->isHidden()) return;
  pane.title->setVisible(form == Form::Numbers);
  pane.table->setVisible(form == Form::Numbers);
  pane.plot->setVisible(form != Form::Numbers);
  const std::optional<uint64_t> cell = chosenCell();
  if (form == Form::Numbers) {
    pane.title->setText(slice.title());
    pane.numbers->display(slice);
    fitCells(*pane.table, pane.numbers->columnCount() == 1 ? 14 : 7);
    return pane.table->setCurrentIndex(cell ? pane.numbers->indexOf(*cell) : QModelIndex());
  }
  if (std::exchange(pane.charted, {slice, form}) != std::pair(slice, form))
    pane.chart = form == Form::Image ? dataImage(slice) : dataCurve(slice);
  Chart chart = pane.chart;
  Series chosen{"Chosen", Series::Style::Halo, colors().warning};
  if (cell && chart.raster)
    chosen.add(chart.raster->placeOf(static_cast<int64_t>(*cell)).x(),
               chart.raster->placeOf(static_cast<int64_t>(*cell)).y(), slice.describe(*cell));
  if (const auto value = cell && !chart.raster ? slice.at(*cell) : std::nullopt; cell && value)
    chosen.add(static_cast<double>(*cell), static_cast<double>(*value), slice.describe(*cell));
  chart.series << chosen;
  chart.subject += m_form->currentText();
  pane.plot->setChart(std::move(chart));
}

}  // namespace launchlab
