#include "ui/views/why/why_pane.h"

#include "core/base/units.h"
#include "core/engine/sweep/summary.h"
#include "core/report/profile_report.h"
#include "ui/model/sweeper.h"
#include "ui/text.h"
#include "ui/views/view.h"
#include "ui/views/why/why_charts.h"
#include "ui/widgets/plain_table.h"

namespace launchlab {

WhyPane::WhyPane(const Subject& subject, const Runs& runs, const Sweeper& sweeper)
    : m_subject(subject),
      m_runs(runs),
      m_sweeper(sweeper),
      m_lines(makePlainTable("Costliest lines", {"Share", "Line", "Cause", "Code"})) {
  addCells(controls(), {{m_limit, 1}});
  body()->setSpacing(3);
  addCells(body(), {m_suggestion, {makeRow({{m_roofline, 1}, {m_busy, 1}}), 1}, m_lines, m_basis});
  connect(m_lines, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
    if (item == nullptr) return;
    const engine::CostlyLine& line = m_listed.at(m_lines->indexOfTopLevelItem(item));
    std::string file = line.file;
    // A sweep has only the file's name.
    for (const std::string& path : m_subject.documents.current()->paths())
      if (path.ends_with("/" + line.file)) file = path;
    m_subject.selection.point({.file = file, .line = line.line, .isChosen = true, .view = this});
  });
}

WhyPane::Explained WhyPane::explained() const {
  const int launch = m_subject.selection.launchIndex();
  const engine::Result& standing = m_subject.verdict.whole();
  const bool isWhole = m_subject.programs.scope() == Programs::Scope::Whole;
  if (const engine::Profile* profile = isWhole ? report::costliestProfile(standing) : standing.profileOf(launch))
    return {profile, standing.measuredMicroseconds(profile->launch),
            isWhole ? "The program's longest launch" : "This run"};
  if (const SweepRecord* record = m_sweeper.shown(); record != nullptr && !isWhole && m_sweeper.whatChanged().empty()) {
    const engine::SweepResult& sweep = *record->result;
    const std::optional<size_t> loaded = m_sweeper.loadedPoint();
    if (const std::optional<size_t> index = loaded ? loaded : sweep.best) {
      const engine::SweepPoint& point = sweep.points.at(*index);
      if (const engine::Profile* profile = report::costliestProfile(point.profiles))
        return {profile, engine::measuredLaunchTime(sweep.origin, point),
                QString(index == sweep.best ? "The sweep's best point (%1)" : "The sweep's point (%1)")
                    .arg(qt(engine::describePoint(sweep.axes, point)))};
    }
    if (loaded) return {};
  }
  const RunRecord* latest = m_runs.latest();
  if (latest == nullptr || isWhole) return {};
  return {latest->result.profileOf(launch), latest->result.measuredMicroseconds(launch), "The last run",
          staleRunNotice};
}

void WhyPane::listLines(const engine::Profile& profile) {
  constexpr int rowsInSight = 3;
  m_lines->setVisible(!profile.lines.empty());
  fitPlainTable(*m_lines, std::min(static_cast<int>(profile.lines.size()), rowsInSight));
  if (std::exchange(m_listed, profile.lines) == profile.lines) return;
  const QSignalBlocker quiet(m_lines);
  m_lines->clear();
  for (const engine::CostlyLine& line : m_listed)
    addPlainRow(*m_lines, {QString("%1%").arg(qRound(line.share * 100)), qt(report::shortPlace(line.file, line.line)),
                           qt(line.cause), qt(line.code)});
}

QString WhyPane::redraw() {
  if (m_subject.verdict.hidesDiagnosis())
    return "This would give the cause away.\nPress Reveal when the class has guessed.";
  const Explained found = explained();
  if (found.profile == nullptr && m_runs.isChecking()) return "Working out why…";
  if (const engine::Result* run = m_runs.standingResult();
      found.profile == nullptr && run != nullptr && !run->execution.timings.empty())
    return "This launch could not be simulated quickly, so launchlab cannot say why it takes its time.";
  if (found.profile == nullptr) return "Press Run on a launch that works, to see what limits it and what to change.";
  setStaleNotice(found.staleNotice);
  const engine::Profile& profile = *found.profile;
  const double taken = found.measured.value_or(profile.microseconds);
  m_limit->setText(
      QString("%1 %2. %3")
          .arg(found.measured ? "Measured" : "Estimated", qt(formatTime(taken)), qt(report::describeLimit(profile))));
  m_suggestion->setText(qt(report::describeSuggestion(profile)));
  m_roofline->setChart(rooflineChart(profile, taken, found.measured.has_value()));
  m_busy->setChart(busyChart(profile, taken, engine::gpuPartNames.size()));
  listLines(profile);
  const QString basis =
      found.measured
          ? QString("only its time is measured, and the model gives %1").arg(qt(formatTime(profile.microseconds)))
          : "all of this is estimated";
  m_basis->setText(QString("%1: %2. %3").arg(found.origin, basis, qt(report::describeCounts(profile))));
  return {};
}

}  // namespace launchlab
