#include "ui/panels/finding_links.h"

#include <QBoxLayout>
#include <QToolButton>

#include "ui/model/landing.h"
#include "ui/theme.h"

namespace launchlab {

void addFindingLinks(QBoxLayout* column, Workbench& bench, const Finding& finding) {
  auto* row = new QHBoxLayout;
  column->addLayout(row);
  const auto link = [&](const QString& words, const Finding& target, const QString& view) {
    auto* button = new QToolButton;
    button->setText(words);
    button->setAccessibleName(words);
    button->setAutoRaise(true);
    button->setCursor(Qt::PointingHandCursor);
    QFont font;
    font.setUnderline(true);
    button->setFont(font);
    QPalette palette = button->palette();
    palette.setColor(QPalette::ButtonText, colors().accent);
    button->setPalette(palette);
    QObject::connect(button, &QToolButton::clicked, &bench,
                     [&bench, target, view] { bench.chooseFinding(target, view); });
    row->addWidget(button);
  };
  for (const std::optional<int>& line :
       {finding.line, finding.otherLine != finding.line ? finding.otherLine : std::nullopt}) {
    Finding there = finding;
    there.line = line;
    if (line) link(QString("Show line %1").arg(*line), there, "Source");
  }
  const bool hasElement = locatedInMemory(finding, bench.verdict()).has_value();
  if (hasElement) link("Show the element", finding, "Memory");
  const QString view = viewForFinding(finding, bench.verdict());
  if (view != "Source" && view != "Memory" && finding.kind != FindingKind::Baseline)
    link("Show in " + view, finding, view);
  row->addStretch();
}

}  // namespace launchlab
