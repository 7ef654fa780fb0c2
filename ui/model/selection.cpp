#include "ui/model/selection.h"

#include "ui/model/landing.h"

namespace launchlab {

Selection::Selection(const Documents& documents, const LiveCheck& check) : m_check(check) {
  connect(&documents, &Documents::opening, this, [this] { m_launchIndex = -1; });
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
  emit launchChosen();
}

void Selection::chooseFinding(const Finding& finding, const QString& view) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  const Finding chosen = finding;  // choosing the launch may replace the original
  if (m_check.plan()) chooseLaunch(launchOfFinding(chosen, *m_check.plan()));
  emit findingChosen(chosen, view);
}

}  // namespace launchlab
