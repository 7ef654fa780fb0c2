#include "ui/views/limits_view.h"

#include <QRegularExpression>

#include "core/cuda/device/catalogue.h"
#include "core/cuda/launch/rules.h"
#include "core/experiment/check/experiment_fixes.h"
#include "core/experiment/check/host_rules.h"
#include "ui/model/launch_edits.h"
#include "ui/text.h"

namespace launchlab {
namespace {

QString shortName(const cuda::Device& card) {
  static const QRegularExpression filler(
      R"(GeForce |Tesla |Jetson | Developer Kit| Generation| Edition| GPU$| \(.*\))");
  return qt(card.name).remove(filler);
}

}  // namespace

LimitsView::LimitsView(const Subject& subject, Machine& machine) : View(subject) {
  markTelling();
  for (QComboBox* chooser : {m_across, m_up}) {
    connect(chooser, &QComboBox::activated, this, [this] {
      m_axesSettled = true;
      redrawSoon();
    });
  }
  m_cards->setFlow(QListView::LeftToRight);
  m_cards->setWrapping(true);
  m_cards->setResizeMode(QListView::Adjust);
  m_cards->setFrameShape(QFrame::NoFrame);
  m_cards->setSelectionMode(QAbstractItemView::NoSelection);
  for (const cuda::Device& card : cuda::catalogueCards()) m_cards->addItem(shortName(card));
  QLabel* advice = makeLabel("The ring is this launch. Click to move it.", LabelStyle::Muted);
  addCells(content(),
           {makeRow({m_up, new QLabel("against"), m_across, {advice, 1}}), {m_plot, 1}, m_cardsTitle, m_cards});
  content()->setSpacing(3);

  connect(m_cards, &QListWidget::itemActivated, this, [this, &machine](QListWidgetItem* item) {
    machine.chooseDevice(cuda::catalogueCards().at(m_cards->row(item)));
  });
  connect(m_plot, &Plot::cellClicked, this, &LimitsView::moveTo);
  connect(&m_documents, &Documents::opened, this, [this] { m_axesSettled = false; });
  redrawOn(m_check, &LiveCheck::checked);
  redrawOn(m_selection, &Selection::launchChosen);
}

QString LimitsView::redraw() {
  const experiment::CheckedLaunch* checked = m_selection.launch();
  if (checked == nullptr) return "Mend the problem below to see which launches work.";
  const cuda::LaunchOnCard launch{checked->config, checked->facts, &m_check.setup().device};
  if (!m_axesSettled) {
    const auto [across, up] = tellingSettings(launch);
    m_across->setCurrentIndex(static_cast<int>(across));
    m_up->setCurrentIndex(static_cast<int>(up));
  }
  if (m_across->currentIndex() == m_up->currentIndex())
    m_up->setCurrentIndex((m_up->currentIndex() + 1) % m_up->count());
  m_scales = {{static_cast<Setting>(m_across->currentIndex()), launch, 64},
              {static_cast<Setting>(m_up->currentIndex()), launch, 48}};
  m_plot->setChart(limitsChart(launch, m_scales[0], m_scales[1]));
  listCards(*checked);
  return {};
}

void LimitsView::listCards(const experiment::CheckedLaunch& launch) {
  m_cards->setIconSize({fontMetrics().height() - 2, fontMetrics().height() - 2});
  int accepting = 0;
  const QIcon yes = markIcon(Mark::Good);
  const QIcon no = markIcon(Mark::Bad);
  for (int row = 0; const cuda::Device& card : cuda::catalogueCards()) {
    cuda::KernelFacts facts = launch.facts;
    facts.registersEstimated = facts.registersEstimated || card.architecture != m_check.setup().device.architecture;
    Findings findings = cuda::brokenRules({launch.config, facts, &card});
    for (Finding& finding : experiment::hostFindings(*m_check.plan(), card))
      if (finding.kind == FindingKind::DeviceMemory) findings.push_back(std::move(finding));
    experiment::sortBySeverity(findings);
    QListWidgetItem* item = m_cards->item(row++);
    item->setIcon(findings.empty() ? yes : (hasError(findings) ? no : markIcon(Mark::Warning)));
    const QString answer = findings.empty() ? "It accepts this launch." : qt(findings[0].message);
    item->setData(Qt::AccessibleDescriptionRole, answer);
    item->setToolTip(plainToolTip(QString("%1, compute capability %2\n%3\nDouble-click to choose it.")
                                      .arg(qt(card.name), qt(card.capability()), answer)));
    if (!hasError(findings)) ++accepting;
  }
  m_cardsTitle->setText(
      QString("%1 of %2 catalogue cards allow these launch settings").arg(accepting).arg(m_cards->count()));
  int length = 0;
  for (int row = 0; row < m_cards->count(); ++row)
    length += m_cards->sizeHintForIndex(m_cards->model()->index(row, 0)).width();
  m_cards->setFixedHeight((m_cards->sizeHintForRow(0) * std::min(std::max(1, height() / 5 / m_cards->sizeHintForRow(0)),
                                                                 (length * 11 / 10 / std::max(width(), 100)) + 1)) +
                          2);
}

void LimitsView::moveTo(int column, int row) {
  const experiment::LaunchSpec* spec = specOf(m_check.experiment(), m_selection.launchIndex());
  if (spec == nullptr || m_selection.launch() == nullptr) return;
  m_axesSettled = true;
  const LaunchConfig before = m_selection.launch()->config;
  LaunchConfig after = before;
  m_scales[0].in(after) = m_scales[0].valueAt(column);
  m_scales[1].in(after) = m_scales[1].valueAt(row);
  m_documents.edit(experiment::editsBetween(*spec, m_selection.launchIndex(), before, after), "move on the map");
}

}  // namespace launchlab
