#include "ui/views/why/compare_pane.h"

#include <QComboBox>

#include "core/base/error.h"
#include "core/report/json_report.h"
#include "ui/model/sweeper.h"
#include "ui/text.h"
#include "ui/widgets/plain_table.h"

namespace launchlab {

ComparePane::ComparePane(const Subject& subject, const Runs& runs, const Sweeper& sweeper,
                         const std::function<void()>& redrawSoon)
    : m_subject(subject),
      m_runs(runs),
      m_sweeper(sweeper),
      m_differences(makePlainTable("What differs", {"What differs", "A", "B"})),
      m_lines(makePlainTable("Lines that account for it", {"Estimated change", "Line in A", "Line in B"})) {
  addCells(body(), {makeRow({new QLabel("A"), {m_first, 1}, new QLabel("B"), {m_second, 1}}),
                    m_headline,
                    {m_differences, 1},
                    {m_lines, 1}});
  for (const auto& [chooser, chosen] : {std::pair(m_first, &m_chosenFirst), std::pair(m_second, &m_chosenSecond)})
    connect(chooser, &QComboBox::activated, this, [chooser = chooser, chosen = chosen, redrawSoon] {
      *chosen = chooser->currentData();
      redrawSoon();
    });
  connect(&runs, &Runs::finished, this, [this] { m_chosenSecond.clear(); });
}

Choices ComparePane::choices() const {
  Choices all;
  for (const SweepRecord& sweep : m_sweeper.records())
    if (sweep.result->best && sweep.result->state != engine::SweepState::Running)
      all.emplace_back(qt(sweep.label), -sweep.number);
  for (const RunRecord& run : m_runs.log().records())
    if (!run.result.execution.timings.empty() || !run.result.execution.estimates.empty())
      all.emplace_back(QString("Run %1: %2").arg(run.number).arg(qt(run.title)), run.number);
  return all;
}

report::ComparedSide ComparePane::sideOf(const QComboBox& chooser) const {
  const int number = chooser.currentData().toInt();
  const std::string name = chooser.currentText().toStdString();
  if (number < 0) return report::sideOfSweep(name, *m_sweeper.find(-number)->result);
  return report::readSide(
      name, report::resultAsJson(std::ranges::find(m_runs.log().records(), number, &RunRecord::number)->result));
}

void ComparePane::display(const report::Comparison& comparison) {
  m_headline->setText(qt(report::headlineOf(comparison)));
  for (const auto& [what, a, b] : comparison.differences) addPlainRow(*m_differences, {qt(what), qt(a), qt(b)});
  for (const report::Comparison::Line& line : comparison.lines)
    addPlainRow(*m_lines, {qt(report::describeChange(line)), qt(report::describeLineTime(line.a, "\n")),
                           qt(report::describeLineTime(line.b, "\n"))})
        ->setToolTip(0, plainToolTip(qt(line.code)));
}

QString ComparePane::redraw() {
  if (m_subject.verdict.hidesDiagnosis())
    return "This would give the cause away.\nPress Reveal when the class has guessed.";
  const Choices all = choices();
  if (all.size() < 2)
    return "Run twice, with a change in between, to see the two side by side. Two sweeps compare too.";
  const auto offered = [&](const QVariant& chosen, const QVariant& otherwise) {
    return std::ranges::count(all, chosen, &Choices::value_type::second) != 0 ? chosen : otherwise;
  };
  offer(m_first, all, offered(m_chosenFirst, all[all.size() - 2].second));
  offer(m_second, all, offered(m_chosenSecond, all.back().second));
  m_differences->clear();
  m_lines->clear();
  try {
    report::ComparedSide a = sideOf(*m_first);
    display(report::compare(std::move(a), sideOf(*m_second)));
  } catch (const InputError& error) {
    m_headline->setText(error.what());
  }
  return {};
}

}  // namespace launchlab
