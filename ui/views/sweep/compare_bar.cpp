#include "ui/views/sweep/compare_bar.h"

#include <QCheckBox>
#include <QMenu>

#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

CompareBar::CompareBar(Sweeper& sweeper, FileActions& files)
    : m_sweeper(sweeper),
      m_files(files),
      m_boxes{new QCheckBox, new QCheckBox},
      m_relative(named("Relative", new QCheckBox("Relative"))) {
  QPushButton* compare = makeButton("Compare with");
  auto* menu = new QMenu(compare);
  compare->setMenu(menu);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillMenu(*menu); });

  layOut(this, makeRow({compare, m_boxes[0], m_boxes[1], spring(), m_relative}));
  for (size_t i = 0; i < m_boxes.size(); ++i)
    connect(m_boxes[i], &QCheckBox::clicked, this, [this, i](bool overlaid) { choose(m_choices.at(i), overlaid); });
  m_relative->setToolTip("Divide each sweep by its own best time, to compare across cards and sizes");
  connect(m_relative, &QCheckBox::clicked, this, &CompareBar::relativeChanged);
}

bool CompareBar::isRelative() const { return m_relative->isChecked() && !m_sweeper.overlays().empty(); }

void CompareBar::listChoices() {
  const SweepRecord* shown = m_sweeper.shown();
  m_choices.clear();
  for (const std::filesystem::path& file : m_sweeper.filesBeside())
    if (shown == nullptr || shown->file != file)
      m_choices.push_back({qt(sweepFileLabel(file, m_sweeper.setup().file.path)), 0, file});
  const auto beside = std::ssize(m_choices);
  for (const SweepRecord& record : m_sweeper.records()) {
    if (&record == shown) continue;
    const bool foreign = record.experiment != m_sweeper.setup().file.path;
    const Choice choice{qt(record.label + (foreign ? ", " + record.result->title : "")), record.number, record.file,
                        record.overlaid && shown != nullptr, foreign};
    const auto listed = std::find_if(m_choices.begin(), m_choices.begin() + beside,
                                     [&](const Choice& other) { return other.file == record.file; });
    if (listed != m_choices.begin() + beside) {
      listed->number = choice.number;
      listed->overlaid = choice.overlaid;
    } else {
      m_choices.insert(m_choices.begin() + beside, choice);
    }
  }
  std::stable_partition(m_choices.begin(), m_choices.end(), [](const Choice& choice) { return !choice.foreign; });
}

void CompareBar::choose(const Choice& choice, bool overlaid) {
  if (choice.number == 0)
    m_files.overlaySweep(qt(choice.file));
  else if (m_sweeper.shown() == nullptr && !m_sweeper.isSweeping())
    m_sweeper.show(choice.number);
  else
    m_sweeper.setOverlaid(choice.number, overlaid);
  refresh();
}

void CompareBar::fillMenu(QMenu& menu) {
  menu.clear();
  for (const Choice& choice : m_choices) {
    QAction* action = menu.addAction(plainLabel(choice.label), this, [this, choice](bool on) { choose(choice, on); });
    action->setCheckable(true);
    action->setChecked(choice.overlaid);
  }
  menu.addSeparator();
  menu.addAction("A saved sweep…", this, [this] { m_files.overlaySweep({}); });
}

void CompareBar::refresh() {
  listChoices();
  for (size_t i = 0; i < m_boxes.size(); ++i) {
    const bool offered = i < m_choices.size() && !m_choices[i].foreign;
    m_boxes[i]->setVisible(offered);
    if (!offered) continue;
    const Choice& choice = m_choices[i];
    m_boxes[i]->setText(
        plainLabel(fontMetrics().elidedText(choice.label, Qt::ElideMiddle, fontMetrics().height() * 9)));
    m_boxes[i]->setAccessibleName("Compare with " + choice.label);
    m_boxes[i]->setToolTip(plainToolTip(choice.file.empty() ? choice.label : qt(choice.file)));
    m_boxes[i]->setChecked(choice.overlaid);
  }
  m_relative->setVisible(m_sweeper.shown() != nullptr && !m_sweeper.overlays().empty());
}

}  // namespace launchlab
