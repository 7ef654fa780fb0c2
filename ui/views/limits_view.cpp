#include "ui/views/limits_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QListWidget>
#include <QRegularExpression>

#include "core/cuda/device/catalogue.h"
#include "core/cuda/launch/rules.h"
#include "core/experiment/check/experiment_fixes.h"
#include "core/experiment/check/host_rules.h"
#include "ui/model/launch_edits.h"
#include "ui/plots/plot.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

QString shortName(const Device& card) {
  static const QRegularExpression filler(
      R"(GeForce |Tesla |Jetson | Developer Kit| Generation| Edition| GPU$| \(.*\))");
  return qt(card.name).remove(filler);
}

}  // namespace

LimitsView::LimitsView(Workbench& bench)
    : View(bench),
      m_across(new QComboBox),
      m_up(new QComboBox),
      m_plot(new Plot("Limits map")),
      m_cardsTitle(makeLabel({}, LabelStyle::Bold)),
      m_cards(new QListWidget) {
  markTelling();
  m_across->setAccessibleName("Map across");
  m_up->setAccessibleName("Map up");
  for (QComboBox* chooser : {m_across, m_up}) {
    chooser->addItems(settingNames());
    connect(chooser, &QComboBox::activated, this, [this] {
      m_axesSettled = true;
      redrawSoon();
    });
  }
  auto* row = new QHBoxLayout;
  row->addWidget(m_up);
  row->addWidget(new QLabel("against"));
  row->addWidget(m_across);
  row->addWidget(makeLabel("The ring is this launch. Click to move it.", LabelStyle::Muted), 1);

  m_cards->setAccessibleName("Cards");
  m_cards->setFlow(QListView::LeftToRight);
  m_cards->setWrapping(true);
  m_cards->setResizeMode(QListView::Adjust);
  m_cards->setFrameShape(QFrame::NoFrame);
  m_cards->setSelectionMode(QAbstractItemView::NoSelection);
  for (const Device& card : catalogueCards()) m_cards->addItem(shortName(card));
  content()->addLayout(row);
  content()->addWidget(m_plot, 1);
  content()->addWidget(m_cardsTitle);
  content()->addWidget(m_cards);
  content()->setSpacing(3);

  const auto chooseCard = [this](QListWidgetItem* item) {
    this->bench().chooseDevice(catalogueCards().at(m_cards->row(item)));
  };
  connect(m_cards, &QListWidget::itemActivated, this, chooseCard);
  connect(m_plot, &Plot::cellClicked, this, &LimitsView::moveTo);
  connect(&bench, &Workbench::opened, this, [this] { m_axesSettled = false; });
}

QString LimitsView::redraw() {
  const CheckedLaunch* checked = bench().launch();
  if (checked == nullptr) return "Mend the problem below to see which launches work.";
  const Launch launch{checked->config, checked->facts, &bench().device()};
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

void LimitsView::listCards(const CheckedLaunch& launch) {
  m_cards->setIconSize({fontMetrics().height() - 2, fontMetrics().height() - 2});
  int accepting = 0;
  const QIcon yes = markIcon(Mark::Good);
  const QIcon no = markIcon(Mark::Bad);
  for (int row = 0; const Device& card : catalogueCards()) {
    KernelFacts facts = launch.facts;
    facts.registersEstimated = facts.registersEstimated || card.architecture != bench().device().architecture;
    Findings findings = brokenRules({launch.config, facts, &card});
    for (Finding& finding : hostFindings(*bench().judgement().plan, card))
      if (finding.kind == FindingKind::DeviceMemory) findings.push_back(std::move(finding));
    sortBySeverity(findings);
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
  const LaunchSpec* spec = specOf(bench().judgement().experiment, bench().launchIndex());
  if (spec == nullptr || bench().launch() == nullptr) return;
  m_axesSettled = true;
  const LaunchConfig before = bench().launch()->config;
  LaunchConfig after = before;
  m_scales[0].in(after) = m_scales[0].valueAt(column);
  m_scales[1].in(after) = m_scales[1].valueAt(row);
  bench().edit(editsBetween(*spec, bench().launchIndex(), before, after), "move on the map");
}

}  // namespace launchlab
