#include "ui/model/selection.h"

#include "ui/model/landing.h"

namespace launchlab {

Selection::Selection(const Documents& documents, const LiveCheck& check) : m_check(check) {
  connect(&documents, &Documents::opening, this, [this] {
    m_launchIndex = -1;
    m_line = {};
    point({});
  });
  connect(&documents, &Documents::changed, this, [this] { point({}); });  // its line may have moved
  connect(&check, &LiveCheck::checked, this, [this] {
    const std::optional<experiment::Plan>& plan = m_check.plan();
    if (plan && plan->findLaunch(m_launchIndex) == nullptr) m_launchIndex = plan->mainLaunch;
  });
}

const experiment::CheckedLaunch* Selection::launch() const {
  for (const experiment::CheckedLaunch& launch : m_check.prediction().launches)
    if (launch.index == m_launchIndex) return &launch;
  return nullptr;
}

void Selection::chooseLaunch(std::optional<int> index) {
  if (!index || index == m_launchIndex || !m_check.plan() || m_check.plan()->findLaunch(*index) == nullptr) return;
  m_launchIndex = *index;
  point({});
  emit launchChosen();
}

void Selection::chooseFinding(const Finding& finding, const QString& view) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  const Finding chosen = finding;  // choosing the launch may replace the original
  if (m_check.plan()) chooseLaunch(launchOfFinding(chosen, *m_check.plan()));
  point({});
  emit findingChosen(chosen, view);
}

void Selection::point(const Spot& spot) {
  if (std::exchange(m_spot, spot) != spot) emit pointed();
}

void Selection::chooseLine(const engine::SourceLine& line) {
  const engine::SourceLine before = std::exchange(m_line, line);
  if (before.line != line.line || before.file != line.file) emit lineChosen();
}

}  // namespace launchlab
